// The sections of the morning brief. Each is about one group of calls, at first all of them.

const opener = (brief, own, attributes, ...content) => button({"aria-haspopup": "dialog", ...attributes}, () => openCalls(brief, own), content);

const unitTitle = brief => brief.unit === "call" ? "Calls" : "Rows";

// Shows the first few of the nodes in `holder`, and gives a button for the rest.
function foldAway(holder, shown) {
    const rest = [...holder.children].slice(shown);
    const more = rest.length > 0 && button({class: "link more"}, () => {
        holder.append(...rest);
        rest[0].querySelector("button")?.focus();
        more.remove();
    }, `Show ${count(rest.length)} more`);
    rest.forEach(node => node.remove());
    return more;
}

// New topics first. A group's change is left out where it only follows that of the whole, or is
// a reason that falls.
function findNews(brief, group) {
    const rank = own => own.measure.kind === "topic" ? own.trend === "new" ? 0 : 2 : own.group === group ? 1 : 3;
    const explained = own => own.measure.kind === "flagged" && cellsOf(own.group, "flag").some(flag => flag.news * own.news > 0);
    const notable = part => [...part.cells.values()].filter(own => own.trend && !explained(own));
    const follows = own => own.news * group.cells.get(own.measure)?.news > 0 || (own.measure.kind === "reason" && own.news < 0);
    const within = group === brief.all ? brief.splits.flatMap(split => split.groups.flatMap(notable)) : [];
    return [...notable(group), ...within.filter(own => own.apart || isVolume(own) || !follows(own))]
        .sort((a, b) => rank(a) - rank(b) || Math.abs(b.news ?? 0) - Math.abs(a.news ?? 0) || b.count - a.count);
}

function newsCard(brief, own) {
    const {measure, group} = own;
    const calls = ["topic", "reason"].includes(measure.kind) && own.trend !== "falling" ? samplesOf(brief, own) : [];
    const quotes = [...new Set(calls.map(call => tellingTurn(call, measure)?.text).filter(Boolean))].slice(0, 3);
    const all = brief.all.cells.get(measure);
    return html("li", {}, opener(brief, own, {class: `news ${toneOf(own)}`},
        html("span", {class: "eyebrow"}, badge(own), " ", KIND_NAMES[measure.kind], group.split && [" · ", groupName(group)]),
        html("b", {}, named(measure.title)), cellSpark(own),
        html("span", {}, own.trend ? figuresText(brief, own) : `${many(own.count, brief.unit)}, ${shareText(own.share)}`,
            own.apart && all && `; ${shareText((all.count - own.count) / (all.outOf - own.outOf))} elsewhere`),
        quotes.map(text => html("q", {dir: "auto"}, text))));
}

const newsList = (brief, cells) => html("ul", {class: "news-list"}, cells.slice(0, 60).map(own => newsCard(brief, own)));

function newsNotes({brief, result, diff}) {
    const left = brief.held - brief.all.calls.count;
    return [result.problems.slice(0, 3).map(line => html("p", {class: "warning"}, line)),
        brief.changed && html("p", {class: "warning"}, `Since the night before there has been a change of ${brief.changed.replace(/^the /, "")}, which can move these figures.`),
        (diff?.changed > 0 || diff?.calls?.changed > 0) && note(html("a", {href: "#changes"}, `${many(diff.changed, "row")}`,
            diff.calls && ` and ${many(diff.calls.changed, "call")}`, " had other labels in the old result.")),
        left > 0 && note(`The result holds ${many(brief.held, brief.unit)}. The ${count(left)} that the night before had too are not counted again.`),
        brief.repeats > 0 && note(`Left out, since a later one labels the same input: ${many(brief.repeats, "earlier result")}.`),
        brief.unlike > 0 && note(`Left out, since only one side has calls: ${many(brief.unlike, "earlier result")}.`)];
}

function newsSection(data, group) {
    const {brief} = data;
    const news = findNews(brief, group);
    const list = newsList(brief, news);
    const calm = [["calls", "volume"], ["reason", "reasons"], ["flag", "flags"], ["topic", "topics"]]
        .filter(([kind]) => cellsOf(group, kind).some(own => own.usual !== undefined) && !news.some(own => own.measure.kind === kind)).map(([, name]) => name);
    return section("news", "What changed", list, foldAway(list, 6),
        calm.length > 0 ? html("p", {class: "calm"}, news.length > 0 ? "Nothing else stands out" : "Nothing stands out", ": ",
            new Intl.ListFormat("en-GB").format(calm), calm.join() === "volume" ? " is" : " are", " within chance and the usual drift.") :
            news.length === 0 && html("p", {class: "calm"}, "There is no earlier night to compare with."),
        newsNotes(data));
}

function volumeSection({brief}, group) {
    const tile = (own, name, value, usual, spark) => {
        const content = [html("span", {class: "eyebrow"}, name, " ", own && badge(own)), html("b", {}, value), spark, html("span", {class: "note"}, usual)];
        return own ? opener(brief, own, {class: "tile"}, content) : html("div", {class: "tile"}, content);
    };
    const was = brief.nights.length > 2 ? "usually" : "was";
    const cellTile = (own, name) => own && own.share !== null &&
        tile(own, name, valueText(own, own.share), usualText(brief, own), cellSpark(own));
    const lengths = group.seconds.slice(0, -1).filter(Boolean);
    return section("volume", "Volume",
        html("div", {class: "tiles"}, cellTile(group.calls, unitTitle(brief)),
            group.seconds.at(-1) > 0 && tile(null, "Mean length", duration(group.seconds.at(-1)),
                lengths.length > 0 && `${was} ${duration(sum(lengths) / lengths.length)}`, sparkline(group.seconds, group.calls.labels, duration)),
            cellTile(group.flagged, "With a flag"), cellTile(cellsOf(group, "reason").find(own => !own.measure.name), "Without a reason")),
        html("div", {class: "charts"}, group.calls.series.length > 1 && titled("By night", nightsChart(group.calls, 540, 150)),
            group === brief.all && sum(brief.measures[0].hours) > 0 && titled("By hour, in UTC", hoursChart(brief.measures[0], brief.unit, 540, 150))));
}

function measuresSection({brief}, group, kind) {
    const cells = cellsOf(group, kind).sort((a, b) => !a.measure.name - !b.measure.name || !a.trend - !b.trend);
    if (!cells.some(own => own.measure.name))
        return null;
    const compared = cells.some(own => own.usual !== undefined);
    const most = largest(cells.map(own => own.count));
    const rows = table([KIND_NAMES[kind], kind === "topic" ? "Phrases" : null, `>${unitTitle(brief)}`, ">Share",
        compared ? brief.nights.length > 2 ? ">Usually" : ">Was" : null, compared ? "Trend" : null],
    cells.map(own => [
        html("td", {class: "name"}, opener(brief, own, {class: "link"}, named(own.measure.title)), " ", badge(own),
            html("div", {class: `meter ${toneOf(own)}`, style: `width:${100 * own.count / Math.max(most, 1)}%`})),
        kind === "topic" && html("td", {class: "note"}, own.measure.phrases?.slice(0, 4).map((text, i) => [i > 0 && ", ", named(text)])),
        numberCell(count(own.count)), numberCell(own.share === null ? "–" : shareText(own.share)),
        compared && [html("td", {class: "number note"}, own.usual === undefined ? "–" : shareText(own.usual)), html("td", {class: "trend"}, cellSpark(own))],
    ]), "ruled measures");
    return section(`${kind}s`, `${KIND_NAMES[kind]}s`, rows, foldAway(rows.tBodies[0], 12),
        brief.omitted[kind] > 0 && note(`The ${count(brief.omitted[kind])} rarest are left out.`), group.cut > 0 && note("The page had no room for this group's rarest."));
}

// A row for each group, and a column for the commonest measures of a kind. A heading sorts by its column.
function groupsTable(brief, split, kind, choose) {
    const SHOWN = 8;
    const measures = [...kind === "flag" && brief.all.flagged ? [brief.all.flagged] : [], ...cellsOf(brief.all, kind)].slice(0, SHOWN).map(own => own.measure);
    const shareCell = (group, measure, most) => {
        const own = group.cells.get(measure);
        if (!own?.count)
            return html("td", {class: "number note"}, own?.share === null || (!own && group.cut > 0) ? "–" : "0%");
        return html("td", {class: "number"}, opener(brief, own, {class: `heat ${toneOf(own)}`, style: `--heat:${(30 * own.share / most).toFixed(0)}%`,
            "aria-label": `${group.title}, ${measure.title}: ${figuresText(brief, own)}`, title: figuresText(brief, own)}, badge(own), " ", shareText(own.share)));
    };
    const columns = [
        {title: split.column, key: group => group.title, draw: group => cell(button({class: "link"}, () => choose(group), named(group.title)))},
        {title: unitTitle(brief), key: group => group.calls.count, draw: group => numberCell([badge(group.calls), " ", count(group.calls.count)])},
        brief.all.seconds.at(-1) > 0 &&
            {title: "Mean length", key: group => group.seconds.at(-1), draw: group => numberCell(group.seconds.at(-1) ? duration(group.seconds.at(-1)) : "–")},
        ...measures.map(measure => {
            const key = group => group.cells.get(measure)?.share ?? 0;
            const most = largest(split.groups.map(key));
            return {title: measure.title, key, draw: group => shareCell(group, measure, most)};
        }),
    ].filter(Boolean);
    const body = html("tbody");
    const foot = html("div");
    const sort = by => {
        const {key} = columns[by];
        const groups = [...split.groups].sort((a, b) => by === 0 ? key(a).localeCompare(key(b), "en", {numeric: true}) : key(b) - key(a));
        headings.forEach((heading, i) => fill(heading, {"aria-sort": i !== by ? "none" : by === 0 ? "ascending" : "descending"}, []));
        body.replaceChildren(...groups.map(group => html("tr", {}, columns.map(({draw}) => draw(group)))));
        foot.replaceChildren(foldAway(body, 12) || "");
    };
    const headings = columns.map(({title}, i) => html("th", {class: i > 0 ? "number" : ""}, button({class: "sort"}, () => sort(i), named(title))));
    sort(1);
    return html("div", {}, html("div", {class: "wide"}, html("table", {class: "ruled groups"}, html("thead", {}, html("tr", {}, headings)), body)), foot);
}

function splitSection({brief}, choose) {
    const kinds = ["flag", "reason", "topic"].filter(kind => cellsOf(brief.all, kind).some(own => own.measure.name));
    const column = menu("Split by", brief.splits.map(split => split.column));
    const kind = menu("Compare", kinds.map(name => `${KIND_NAMES[name]}s`));
    const holder = html("div");
    column.onchange = kind.onchange = () => holder.replaceChildren(groupsTable(brief, brief.splits[column.selectedIndex], kinds[kind.selectedIndex], choose));
    column.onchange();
    const high = newsList(brief, brief.splits.flatMap(split => split.groups).flatMap(group => cellsOf(group, "flag"))
        .filter(own => own.apart).sort((a, b) => b.apart - a.apart));
    return section("split", "Side by side", high, foldAway(high, 3),
        html("div", {class: "controls"}, html("label", {}, "Split by ", column), kinds.length > 0 && html("label", {}, "Compare ", kind)), holder);
}

function briefTitle({brief, title}) {
    const night = brief.nights.at(-1);
    return !("day" in night) ? night.name === "candidate.h5" ? "The latest night" : night.name || title :
        night.first < night.last ? `${shortDay(night.first)} to ${longDay(night.last)}` : longDay(night.day);
}

// The sections, and the menu that narrows them to a group.
function briefParts(data) {
    const {brief} = data;
    const groups = [brief.all, ...brief.splits.flatMap(split => split.groups)];
    const scope = html("select", {id: "scope"}, html("option", {}, `All ${brief.unit}s`), brief.splits.map(split =>
        html("optgroup", {label: split.column}, split.groups.map(group => html("option", {}, `${split.column}: ${group.title}`)))));
    const holder = html("div", {class: "contents"});
    scope.onchange = () => {
        const group = groups[scope.selectedIndex];
        const pair = ["reason", "flag"].map(kind => measuresSection(data, group, kind)).filter(Boolean);
        holder.replaceChildren(...[newsSection(data, group), volumeSection(data, group), ...pair.length > 1 ? pair.map(half) : pair,
            measuresSection(data, group, "topic")].filter(Boolean));
        for (const heading of group.split ? holder.querySelectorAll("h2") : [])
            fill(heading, {}, [html("span", {class: "note"}, " · ", groupName(group))]);
    };
    scope.onchange();
    const choose = group => {
        scope.selectedIndex = groups.indexOf(group);
        scope.onchange();
        scope.focus();
        scrollTo(0, 0);
    };
    const earlier = brief.nights.length - 1;
    return {
        nodes: [holder, brief.splits.length > 0 && splitSection(data, choose)],
        summary: note(many(brief.all.calls.count, brief.unit), earlier > 0 && `, against ${earlier > 1 ? `the ${earlier} nights` : "the night"} before`),
        scope: brief.splits.length > 0 && html("label", {class: "scope"}, "Show ", scope),
    };
}
