// The brief's data as the sections want it, and the words and small charts that they share.

const DAY = 86400000;
const dayText = (day, parts) => new Date(day * DAY).toLocaleDateString("en-GB", {timeZone: "UTC", ...parts}).replace(",", "");
const shortDay = day => dayText(day, {weekday: "short", day: "numeric", month: "short"});
const longDay = day => dayText(day, {weekday: "long", day: "numeric", month: "long", year: "numeric"});
const twoDigits = number => String(number).padStart(2, "0");
const many = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const shareText = share => share === 0 ? "0%" : share < 0.00005 ? "under 0.01%" : `${(100 * share).toFixed(share < 0.001 ? 2 : 1)}%`;
const named = text => html("bdi", {}, text);

const isAgent = speaker => /agent|advis|^rep|system|assist|^bot/i.test(speaker);

function duration(seconds) {
    const whole = Math.round(Math.abs(seconds));
    const minutes = Math.floor(whole / 60);
    return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${twoDigits(minutes % 60)}`}:${twoDigits(whole % 60)}`;
}

function button(attributes, action, ...content) {
    return Object.assign(html("button", {type: "button", ...attributes}, content), {onclick: action});
}

// Links the parts of the brief to one another. A group gains `cells`, a Map from measures, and each cell its
// measure, its group, tonight's `count` and `share`, a `trend`, and a `series` with its `labels`.
function readBrief(brief) {
    const labels = brief.nights.map((night, i) =>
        "day" in night ? shortDay(night.day) : i === brief.nights.length - 1 ? "Latest" : night.name.replace(/\.h5$/, ""));
    const topicLabels = [...brief.topics_against.map(name => labels[brief.nights.findIndex(night => night.name === name)] ?? name), labels.at(-1)];
    const EMPTY = {calls: `All ${brief.unit}s`, flagged: "Any flag", reason: "(no reason)", topic: "(no topic)"};
    for (const measure of brief.measures)
        measure.title = measure.name || EMPTY[measure.kind];
    const link = group => {
        const calls = group.cells[0].counts;
        group.cells = new Map(group.cells.map(cell => {
            const measure = brief.measures[cell.measure];
            const of = cell.of ?? calls.slice(-cell.counts.length);
            const series = cell.counts.map((own, i) => own === null || measure.kind === "calls" ? own : of[i] ? own / of[i] : null);
            Object.assign(cell, {measure, group, count: cell.counts.at(-1), share: series.at(-1), outOf: of.at(-1), series, labels: labels.slice(-series.length),
                trend: cell.news > 0 ? cell.usual === 0 ? "new" : "rising" : cell.news < 0 ? "falling" : null});
            if (measure.history && group === brief.all)
                Object.assign(cell, {usual: measure.usual ?? undefined, series: [...measure.history.filter(share => share !== null), cell.share],
                    labels: topicLabels.filter((_, i) => measure.history[i] !== null),
                    trend: ["new", "rising", "falling"].find(trend => trend === measure.trend) ?? null});
            return [measure, cell];
        }));
        group.calls = group.cells.get(brief.measures[0]);
        group.flagged = group.cells.get(brief.measures[1]);
    };
    link(brief.all);
    for (const split of brief.splits) {
        for (const group of split.groups) {
            Object.assign(group, {split, title: group.value === undefined ? "(others)" : group.value || "(none)"});
            link(group);
        }
        split.groups.sort((a, b) => b.calls.count - a.calls.count);
    }
    for (const call of brief.samples)
        call.said.sort((a, b) => a.turn - b.turn);
    brief.samples.sort((a, b) => b.lot - a.lot);
    return brief;
}

const cellsOf = (group, kind) => [...group.cells.values()].filter(cell => cell.measure.kind === kind).sort((a, b) => b.count - a.count);
const groupName = group => [named(group.split.column), ": ", named(group.title)];
const isVolume = cell => cell.measure.kind === "calls";
const valueText = (cell, value) => isVolume(cell) ? count(Math.round(value)) : shareText(value);

function samplesOf(brief, {measure: {kind, name}, group}) {
    const has = call => kind === "calls" || (kind === "flagged" ? call.flags.length > 0 :
        kind === "flag" ? call.flags.some(flag => flag.name === name) : call[kind] === name);
    return brief.samples.filter(call => call.groups.includes(group.group) && has(call));
}

// The turn that best says why a call is listed under a measure.
function tellingTurn(call, {kind, name, phrases = []}) {
    const evidence = call.flags.filter(flag => kind === "flagged" || (kind === "flag" && flag.name === name)).flatMap(flag => flag.turns);
    const merit = turn => evidence.includes(turn.turn) ? 1000 :
        10 * phrases.filter(phrase => turn.text.toLowerCase().includes(phrase.toLowerCase())).length +
        (turn.intent === call.reason ? 5 : 0) + (turn.intent ? 1 : 0) + (turn.text.length > 20 ? 0.5 : 0) - (isAgent(turn.speaker) ? 15 : 0);
    return call.said.reduce((best, turn) => merit(turn) > merit(best) ? turn : best, call.said[0]);
}

// More of a flag is bad, and less is good. The rest is neither.
function toneOf({measure: {kind}, trend, apart}) {
    if (kind === "flag" || kind === "flagged")
        return trend === "falling" ? "good" : trend || apart ? "bad" : "";
    return trend === "new" ? "fresh" : trend ? "moved" : "";
}

function badge(cell) {
    const words = {new: "New", rising: "▲ Up", falling: "▼ Down"}[cell.trend] ?? (cell.apart && "High");
    return words && html("span", {class: `badge ${toneOf(cell)}`}, words);
}

// A line from 0, with tonight as a dot. A night without a figure is a gap.
function sparkline(series, labels, text, tone = "") {
    if (series.filter(value => value !== null).length < 2)
        return null;
    const most = largest(series) || 1;
    const points = series.map((value, i) => value === null ? null : [4 + 88 * i / (series.length - 1), 24 - 20 * value / most]);
    const words = series.map((value, i) => `${labels[i]}: ${value === null ? "unknown" : text(value)}`).join("\n");
    const path = points.map((point, i) => point ? `${points[i - 1] ? "L" : "M"}${point}h0` : "").join("");
    return svg("svg", {class: `spark ${tone}`, viewBox: "0 0 96 28", role: "img", "aria-label": words}, svg("title", {}, words),
        svg("path", {class: "grid", d: "M0 24.5H96"}), svg("path", {class: "line", d: path}),
        points.at(-1) && svg("circle", {cx: points.at(-1)[0], cy: points.at(-1)[1], r: 3}));
}

const cellSpark = cell => sparkline(cell.series, cell.labels, value => valueText(cell, value), toneOf(cell));

// A column for each night, tonight's in colour, and a line at what is usual.
function nightsChart(cell, across, height) {
    const scale = isVolume(cell) ? 1 : 100;
    const area = plot(across, height, Math.max(scale * largest(cell.series), isVolume(cell) ? 5 : 0.05), `${cell.measure.title}, by night`);
    const nights = cell.series.length;
    const width = Math.min(56, 0.78 * (area.x(1 / nights) - area.x(0)));
    cell.series.forEach((value, i) => {
        if (value !== null)
            area.node.append(svg("rect", {class: i === nights - 1 ? "tonight" : "earlier", x: area.x((i + 0.5) / nights) - width / 2, width,
                y: area.y(scale * value), height: area.y(0) - area.y(scale * value)}, svg("title", {}, `${cell.labels[i]}: ${valueText(cell, value)}`)));
        if ((nights - 1 - i) % Math.ceil(110 * nights / across) === 0)
            area.label(Math.min((i + 0.5) / nights, 1 - 22 / across), Array.from(cell.labels[i] ?? "").slice(0, 14).join(""));
    });
    if (cell.usual !== undefined)
        area.node.append(svg("path", {class: "usual", d: `M${area.x(0)} ${area.y(scale * cell.usual)}H${area.x(1)}`},
            svg("title", {}, `usually ${valueText(cell, cell.usual)}`)));
    return area.node;
}

function hoursChart({hours, title}, unit, across, height) {
    const names = hours.map((_, hour) => `${twoDigits(hour)}:00`);
    const area = columns(across, height, names, [{name: `${unit}s`, colour: "var(--accent)", values: hours}], `${title}, by hour`);
    for (let hour = 0; hour < hours.length; hour += 6)
        area.label((hour + 0.5) / hours.length, names[hour]);
    return area.node;
}

function usualText(brief, cell) {
    const weekday = isVolume(cell) && brief.same_weekday ? ` on a ${dayText(brief.nights.at(-1).day, {weekday: "long"})}` : "";
    return cell.usual === undefined ? "" : cell.usual === 0 ? "none before" : `${brief.nights.length > 2 ? "usually" : "was"} ${valueText(cell, cell.usual)}${weekday}`;
}

// "12 calls, 8.1%; usually 2.0%"
function figuresText(brief, cell) {
    const share = isVolume(cell) || cell.share === null ? "" : `, ${shareText(cell.share)}`;
    return [many(cell.count, brief.unit) + share, usualText(brief, cell)].filter(Boolean).join("; ");
}

const titled = (title, ...content) => html("div", {}, html("h3", {}, title), content);
