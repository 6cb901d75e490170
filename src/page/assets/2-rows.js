// The sections about labelled rows.

function overviewSection({survey, result, diff}) {
    const unnamed = survey.intents.find(({name}) => name === "")?.count ?? 0;
    return section("overview", "Overview", figures([
        [count(survey.labelled + survey.empty + survey.rejected), "rows"],
        [count(survey.empty), "empty"],
        [count(survey.rejected), "rejected"],
        [percent(survey.labelled - unnamed, survey.labelled), "with an intent"],
        [percent(survey.covered, survey.labelled), "matched by a rule"],
        diff && [count(diff.changed), "changed"],
    ]), result?.problems.map(line => html("p", {class: "warning"}, line)), result && about("About this result", result.about));
}

function intentsSection({survey, old_intents}) {
    const before = new Map(old_intents?.map(({name, count}) => [name, count]));
    const present = new Set(survey.intents.map(({name}) => name));
    const whole = survey.intents.length === survey.intent_count;
    const gone = [...before].filter(([name, rows]) => whole && rows > 0 && !present.has(name)).map(([name]) => ({name, count: 0}));
    const rows = [...survey.intents, ...gone].map(intent => [
        cell(intentName(intent.name)), barCell(intent.count, survey.intents[0]?.count ?? 0),
        old_intents && numberCell(intent.name && count(before.get(intent.name) ?? 0)),
        numberCell(count(intent.count)), numberCell(percent(intent.count, survey.labelled)),
        numberCell(intent.confidence?.toFixed(2)),
    ]);
    return section("intents", "Intents",
        scrolling(table(["Intent", "", old_intents ? ">Before" : null, ">Rows", ">Share", ">Confidence"], rows)),
        omitted(survey.intents.length, survey.intent_count));
}

function confidenceSection({survey, result}) {
    const bins = survey.confidence.length;
    const names = survey.confidence.map((_, i) => `${(i / bins).toFixed(2)} to ${((i + 1) / bins).toFixed(2)}`);
    const area = columns(540, 240, names, [{name: "rows", colour: COLOURS[0], values: survey.confidence}], "Rows by confidence");
    for (let tick = 0; tick <= 5; tick++)
        area.label(tick / 5, String(tick / 5));
    return section("confidence", "Confidence",
        note(result?.model === "" ? "Rules alone give 1 with an intent, and 0 without." : "Rows by the probability of their best intent."),
        area.node);
}

function timelineSection({survey: {timeline, intents, labelled}}) {
    const {start, step, totals} = timeline;
    const names = totals.map((_, i) => new Date(1000 * (start + i * step)).toISOString().slice(0, step < 86400 ? 16 : 10).replace("T", " "));
    const all = timeline.series.slice(0, intents.length).map((values, i) => ({name: intentName(intents[i].name), values, colour: COLOURS[i % COLOURS.length]}));
    const first = all.slice(0, COLOURS.length);
    const others = totals.map((total, i) => total - sum(first.map(({values}) => values[i])));
    const stack = sum(others) > 0 ? [...first, {name: "others", colour: GREY, values: others}] : first;
    const choice = menu("Intent", ["All intents", ...all.map(({name}) => name)]);
    const holder = html("div");
    const draw = () => {
        const series = choice.selectedIndex > 0 ? [all[choice.selectedIndex - 1]] : stack;
        const area = columns(1120, 200, names, series, "Rows over time");
        for (let i = 0, every = Math.ceil(names.length / 8); i + (every - 1) / 2 < names.length; i += every)
            area.label((i + 0.5) / names.length, names[i]);
        holder.replaceChildren(area.node, legend(series));
    };
    choice.onchange = draw;
    draw();
    const [length, unit] = step < 86400 ? [step / 3600, "hour"] : [step / 86400, "day"];
    return section("time", "Over time", note(choice, ` A bar is ${length} ${unit}${length > 1 ? "s" : ""} of `,
        html("code", {}, timeline.column), ", in UTC.",
        sum(totals) < labelled && ` Rows without a time: ${count(labelled - sum(totals))}.`), holder);
}

function slotsSection({survey}) {
    const card = slot => html("div", {},
        html("h3", {}, slot.name, html("span", {class: "note"}, ` ${count(slot.count)}, `,
            slot.distinct ? `${count(slot.distinct)} different` : "too varied to count: each is at least")),
        table([], slot.values.map(value =>
            [cell(said(value.name)), barCell(value.count, slot.values[0].count), numberCell(count(value.count))])));
    return section("slots", "Slot values", html("div", {class: "cards"}, survey.slots.map(card)),
        omitted(survey.slots.length, survey.slot_count));
}

function rulesSection({survey}) {
    const rows = survey.rules.map(rule => [
        html("td", {class: rule.count > 0 ? "" : "warning", style: "min-width:9em"}, rule.name), cell(html("code", {}, rule.source)),
        barCell(rule.count, survey.rules[0].count), numberCell(count(rule.count)), numberCell(percent(rule.count, survey.labelled)),
    ]);
    return section("rules", "Rule coverage",
        note(`Rules that matched no row: ${count(survey.unmatched_rules)} of ${count(survey.rule_count)}. `,
            `Rows that no rule matched: ${count(survey.labelled - survey.covered)}.`),
        scrolling(table(["Rule", "", "", ">Rows", ">Share"], rows, "ruled")), omitted(rows.length, survey.rule_count));
}

function scoresSection({survey}) {
    return section("scores", "Against the gold data", html("pre", {}, survey.scores.join("\n")),
        survey.confusions.length > 0 && matrix(survey.confusions, "gold", "given"));
}

// Offsets count code points, which a JavaScript string does not.
function markedText({text, slots, attention = []}) {
    const letters = Array.from(text);
    const most = largest(attention.map(token => token[2]));
    const shaded = (start, end) => {
        const pieces = [];
        for (const [from, to, weight] of attention.filter(([from, to]) => to > start && from < end)) {
            const [first, last] = [Math.max(from, start), Math.min(to, end)];
            pieces.push(letters.slice(start, first).join(""), html("span", {title: `attention ${(weight / 10).toFixed(1)}%`,
                style: `background:rgb(230 159 0 / ${(0.6 * weight / most).toFixed(2)})`}, letters.slice(first, last).join("")));
            start = last;
        }
        return [pieces, letters.slice(start, end).join("")];
    };
    let done = 0;
    const pieces = slots.map(({label, start, end, value, currency}) => {
        const before = shaded(done, start);
        done = end;
        return [before, html("mark", {"data-label": value && value !== letters.slice(start, end).join("") ? `${label} = ${value} ${currency ?? ""}`.trim() : label}, shaded(start, end))];
    });
    return said(pieces, shaded(done, letters.length));
}

function exampleCells(row) {
    return [
        cell(markedText(row), row.count > 1 && html("span", {class: "note"}, ` ×${count(row.count)}`)),
        cell("reason" in row ? html("span", {class: "warning"}, `rejected: ${row.reason}`) : intentName(row.intent),
            row.gold && html("div", {class: "warning"}, `gold: ${row.gold}`)),
        numberCell(row.confidence?.toFixed(2)),
        html("td", {class: "note", title: `Rules: ${row.rules.join(", ") || "none"}`}, row.id),
    ];
}

function examplesSection({survey: {examples, scores}}) {
    const PAGE = 50;
    const views = [
        ["All examples", rows => rows],
        ["Least confident first", rows => [...rows].sort((a, b) => a.confidence - b.confidence)],
        ["Matched by no rule", rows => rows.filter(row => row.rules.length === 0 && !("reason" in row))],
        ["Rejected", rows => rows.filter(row => "reason" in row)],
        scores && ["Wrong intent", rows => rows.filter(row => row.gold)],
    ].filter(Boolean);
    const intents = [...new Set(examples.map(row => row.intent))].sort();
    const haystack = new Map(examples.map(row => [row,
        [row.text, row.id, row.intent, ...row.rules, ...row.slots.flatMap(slot => [slot.label, slot.value ?? ""])].join("\n").toLowerCase()]));
    const search = html("input", {type: "search", id: "search", "aria-label": "Search", placeholder: "Search text, ids, labels and rules"});
    const intent = menu("Intent", ["All intents", ...intents.map(intentName)]);
    const view = menu("View", views.map(([name]) => name));
    const holder = html("div", {"aria-live": "polite"});
    const draw = limit => {
        const words = search.value.toLowerCase().split(/\s+/);
        const found = views[view.selectedIndex][1](examples.filter(row =>
            (intent.selectedIndex === 0 || row.intent === intents[intent.selectedIndex - 1]) &&
            words.every(word => haystack.get(row).includes(word))));
        const more = html("button", {}, "Show more");
        more.onclick = () => draw(4 * limit);
        holder.replaceChildren(html("div", {}, note(`${count(found.length)} of the ${count(examples.length)} sampled texts`),
            table(["Text", "Intent", ">Confidence", "Row"], found.slice(0, limit).map(exampleCells), "ruled"), found.length > limit && more));
    };
    search.oninput = intent.onchange = view.onchange = () => draw(PAGE);
    draw(PAGE);
    return section("examples", "Examples",
        note("A sample of each intent. Slots are boxed", examples.some(row => row.attention?.length) && ", and shading is the network's attention", "."),
        html("div", {class: "controls"}, search, intent, view), holder);
}
