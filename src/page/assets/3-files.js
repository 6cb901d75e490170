// The sections about a pair of results, a model and a sweep.

function findingsTable(title, findings, describe, unit = "Rows") {
    const example = ({id, text, old, new: now}) => html("div", {}, said(text), html("span", {class: "note"},
        old && [" was “", said(old), "”"], now && now !== text && [" now “", said(now), "”"], " ", said(id)));
    const rows = findings.map(finding => [numberCell(count(finding.count)),
        html("td", {style: "width:30%"}, describe(finding)), cell(finding.examples.map(example))]);
    return rows.length > 0 && [html("h3", {}, title), scrolling(table([`>${unit}`, "Change", "For example"], rows, "ruled"))];
}

function changesSection({diff}) {
    const CAUSES = {text: "the text changed", model: "the model changed", options: "an option changed",
        call: "the turns of the call changed", other: "something else"};
    const rule = change => `rule ${change.rule} was ${change.change}${change.through ? ` through (?&${change.through})` : ""}`;
    const cause = finding => CAUSES[finding.cause] ?? rule(finding);
    const slot = ({change, from, to}) => `${from ?? to} ${change}${change === "relabelled" ? ` as ${to}` : ""}`;
    const sources = change => html("pre", {}, change.old === change.new ? change.new :
        [change.old && `- ${change.old}`, change.new && `+ ${change.new}`].filter(Boolean).join("\n"));
    return section("changes", "Changed labels",
        figures([[percent(diff.changed, diff.paired), `of the ${count(diff.paired)} rows in both`], [count(diff.intent_changed), "in intent"],
            [count(diff.slots_changed), "in slots"], [count(diff.added), "added"], [count(diff.removed), "removed"],
            diff.calls && [count(diff.calls.changed), "calls changed in reason or flags"]]),
        findingsTable("Causes", diff.causes, cause),
        findingsTable("Intent moves", diff.intent_moves, ({from, to}) => `${intentName(from)} → ${intentName(to)}`),
        diff.intent_moves.length > 1 && matrix(diff.intent_moves, "old", "new"),
        findingsTable("Slot changes", diff.slot_changes, slot),
        diff.calls && [findingsTable("Reason moves", diff.reason_moves, move => `${intentName(move.from)} → ${intentName(move.to)}: ${cause(move)}`, "Calls"),
            findingsTable("Flag changes", diff.flag_changes, change => `${change.flag} ${change.now}: ${cause(change)}`, "Calls")],
        diff.rule_changes.length > 0 && [html("h3", {}, "Rule changes"),
            scrolling(diff.rule_changes.map(change => html("div", {}, rule(change), sources(change))))]);
}

function curves(title, {epochs, best_epoch}, names) {
    const series = Object.entries(names).map(([key, name], i) =>
        ({name, colour: COLOURS[i], points: epochs.filter(epoch => epoch[key] !== null).map(epoch => [epoch.epoch, epoch[key]])}))
        .filter(({points}) => points.length > 0);
    if (series.length === 0)
        return null;
    const last = Math.max(2, best_epoch, epochs.at(-1).epoch);
    const area = plot(360, 210, largest(series.flatMap(({points}) => points.map(point => point[1]))), title);
    const share = epoch => (epoch - 1) / (last - 1);
    for (let epoch = 1; epoch <= last; epoch += Math.ceil(last / 7))
        area.label(share(epoch), epoch);
    area.node.append(svg("path", {d: `M${area.x(share(best_epoch))} 8V${area.y(0)}`, stroke: GREY, "stroke-dasharray": "4 3"}));
    for (const {colour, points} of series) {
        const places = points.map(([epoch, value]) => [area.x(share(epoch)), area.y(value)]);
        area.node.append(svg("polyline", {points: places.join(" "), fill: "none", stroke: colour, "stroke-width": 1.6}),
            ...places.map(([cx, cy], i) => svg("circle", {cx, cy, r: 2, fill: colour}, svg("title", {}, `epoch ${points[i].join(": ")}`))));
    }
    return html("div", {style: "flex:1 1 280px;max-width:480px"}, html("h3", {}, title), area.node, series.length > 1 && legend(series));
}

function modelSection({model, survey}) {
    return section("training", "Training",
        figures([[count(model.examples), "examples"], [count(model.intents), "intents"], [count(model.slots), "slot labels"],
            [count(model.weights), "weights"], [count(model.best_epoch), "the epoch kept"]]),
        html("div", {class: "legend"}, curves("Loss by epoch", model, {loss: "loss"}),
            curves("Gradient norm", model, {gradient_norm: "norm"}),
            curves("Dev scores (%)", model, {dev_accuracy: "intent accuracy", dev_f1: "slot F1"})),
        !survey && note("For scores, a confusion matrix and examples, make this page with ", html("code", {}, "--gold DATA"), "."),
        about("About this model", model.about));
}

function sweepSection({sweep}) {
    const scores = ([headings, ...rows]) => table(headings.map((text, i) => i > 0 ? `>${text}` : text),
        rows.map(cells => cells.map((text, i) => i > 0 ? numberCell(text) : cell(text))), "ruled");
    return section("sweep", "Sweep", note("Scores on the test data, in percent: the mean ± standard deviation over seeds."),
        sweep.plot ? html("img", {alt: "The scores of the tables below", src: `data:image/svg+xml,${encodeURIComponent(sweep.plot)}`}) :
            note("There are too many models to draw."),
        sweep.tables.map(({title, rows, total}) => [html("h3", {}, title), scores(rows), omitted(rows.length - 1, total)]),
        about("About this sweep", sweep.about));
}
