// The dialog that a click on a reason, flag or topic opens: its figures, and sample calls as transcripts.

const KIND_NAMES = {calls: "Volume", flagged: "Flags", flag: "Flag", reason: "Reason", topic: "Topic"};
const startText = call => call.start !== null && `${new Date(1000 * call.start).toISOString().slice(0, 16).replace("T", " ")} UTC`;
const flagChip = name => html("span", {class: "chip bad"}, "⚑ ", named(name));

function turnItems(call, measure) {
    const LONG_SILENCE = 10;
    const speakers = [...new Set(call.said.map(turn => turn.speaker.toLowerCase()))]
        .sort((a, b) => isAgent(b) - isAgent(a) || (a < b ? -1 : 1));
    const first = call.said.find(turn => "time" in turn)?.time;
    const origin = call.start !== null && Math.abs(first - call.start) < 86400 ? call.start : first < 3600 ? 0 : first;
    const gap = (from, to) => to > from && html("li", {class: "gap"}, `${many(to - from, "turn")} not shown`,
        call.flags.filter(flag => flag.turns.some(turn => turn >= from && turn < to)).map(flag => flagChip(flag.name)));
    const items = call.said.map((turn, i) => {
        const before = call.said[i - 1];
        const raised = call.flags.filter(flag => flag.turns.includes(turn.turn));
        const silence = before?.turn === turn.turn - 1 ? turn.time - before.end : NaN;
        const evidence = raised.some(flag => measure.kind !== "flag" || flag.name === measure.name);
        return [gap(before ? before.turn + 1 : 0, turn.turn),
            silence >= LONG_SILENCE && html("li", {class: "gap"}, `${duration(silence)} of silence`),
            html("li", {class: `turn party-${Math.min(speakers.indexOf(turn.speaker.toLowerCase()), 2)}${evidence ? " evidence" : ""}`},
                html("span", {class: "when"}, "time" in turn && duration(turn.time - origin)),
                html("span", {class: "who"}, named(turn.speaker)),
                html("div", {class: "words"}, markedText({slots: [], ...turn}), raised.map(flag => flagChip(flag.name)),
                    turn.intent && html("span", {class: "chip"}, named(turn.intent)),
                    turn.fault && html("span", {class: "chip bad"}, "rejected: ", named(turn.fault))))];
    });
    return [items, gap((call.said.at(-1)?.turn ?? -1) + 1, call.turns)];
}

function transcript(call, measure) {
    const facts = [startText(call), call.seconds > 0 && `${duration(call.seconds)} long`, call.turns > 1 && many(call.turns, "turn"),
        ...call.columns.map(([name, value]) => [named(name), ": ", named(value)])].filter(Boolean);
    const absences = call.flags.filter(flag => flag.turns.length === 0 && (measure.kind !== "flag" || flag.name === measure.name));
    return [html("h3", {}, named(call.name)), note(facts.map((fact, i) => [i > 0 && " · ", fact])),
        html("p", {}, call.reason && html("span", {class: "chip"}, "Reason: ", named(call.reason)),
            call.topic && html("span", {class: "chip"}, "Topic: ", named(call.topic)), call.flags.map(flag => flagChip(flag.name))),
        absences.map(flag => note("No single turn raised ", named(flag.name), ": it is about what is missing from the call.")),
        html("ol", {class: "turns"}, turnItems(call, measure))];
}

// Tabs, as ARIA has them: the list is one stop for Tab, and the arrows move within it.
function callBrowser(calls, measure) {
    const panel = html("div", {class: "transcript", id: "transcript", role: "tabpanel", tabindex: 0, "aria-label": "Transcript"});
    const show = chosen => {
        tabs.forEach((tab, i) => fill(tab, {"aria-selected": i === chosen, tabindex: i === chosen ? 0 : -1}, []));
        panel.replaceChildren(html("div", {}, transcript(calls[chosen], measure)));
        const evidence = measure.kind === "flag" && panel.querySelector(".evidence");
        panel.scrollTop = evidence ? evidence.offsetTop - 0.6 * panel.clientHeight : 0;
    };
    const tabs = calls.map((call, i) => button({role: "tab", "aria-controls": "transcript"}, () => show(i),
        html("b", {}, named(call.name)), call.flags.length > 0 && html("span", {class: "flagged", title: "Flagged"}, " ⚑"),
        html("span", {class: "note", dir: "auto"}, tellingTurn(call, measure)?.text)));
    const list = html("div", {class: "calls", role: "tablist", "aria-orientation": "vertical", "aria-label": "Samples"}, tabs);
    list.onkeydown = event => {
        const at = tabs.indexOf(event.target);
        const next = tabs[{ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: tabs.length - 1}[event.key]];
        if (next) {
            event.preventDefault();
            next.focus();
            next.click();
        }
    };
    return {node: html("div", {class: "browser"}, list, panel), start: () => (show(0), tabs[0].focus({preventScroll: true}))};
}

// Where a measure is commonest, for each column.
function breakdown(brief, {measure}, open) {
    const SHOWN = 5;
    return brief.splits.map(split => {
        const cells = split.groups.map(group => group.cells.get(measure)).filter(own => own?.count > 0)
            .sort((a, b) => (b.apart ?? 0) - (a.apart ?? 0) || b.count - a.count);
        return cells.length > 0 && titled(["By ", named(split.column)],
            table([], cells.slice(0, SHOWN).map(own => [cell(button({class: "link"}, () => open(own), named(own.group.title)), " ", badge(own)),
                numberCell(count(own.count)), numberCell(!isVolume(own) && shareText(own.share))])), omitted(SHOWN, cells.length));
    });
}

// What the rules or the model make of a topic's calls.
function reasonsGiven(calls) {
    const tally = new Map();
    for (const {reason} of calls.filter(call => call.reason !== call.topic))
        tally.set(reason, (tally.get(reason) ?? 0) + 1);
    return tally.size > 0 && titled("Reasons in the sample",
        table([], [...tally].sort((a, b) => b[1] - a[1]).slice(0, 4).map(([name, calls]) => [cell(named(name || "(no reason)")), numberCell(count(calls))])));
}

function openCalls(brief, first) {
    const SHOWN = 40;
    const dialog = html("dialog", {"aria-labelledby": "dialog-title"});
    const draw = own => {
        const {measure, group} = own;
        const whole = group === brief.all;
        const calls = samplesOf(brief, own).slice(0, SHOWN);
        const browser = calls.length > 0 && callBrowser(calls, measure);
        const undecided = group.calls.count - own.outOf;
        dialog.replaceChildren(html("div", {class: "sheet"},
            html("header", {}, html("div", {},
                html("p", {class: "eyebrow"}, KIND_NAMES[measure.kind], !whole && [" · ", groupName(group)]),
                html("h2", {id: "dialog-title"}, named(measure.title), " ", badge(own)),
                html("p", {}, figuresText(brief, own), ".", undecided > 0 && ` Another ${count(undecided)} lack the times to say.`, " ",
                    own !== first && button({class: "link"}, () => draw(first), "Back"))),
            button({class: "close"}, () => dialog.close(), "Close")),
            html("div", {class: "samples"}, note(browser ? `${calls.length < own.count ? `A sample: ${calls.length} of` : own.count > 1 ? "All" : "Just"} ${many(own.count, brief.unit)}.` :
                own.count > 0 ? "The page had no room for a sample of these." : "There are none to show."), browser.node),
            html("aside", {class: "about"},
                measure.conditions?.length > 0 && titled("Raised by", measure.conditions.map(text => html("p", {}, html("code", {}, text)))),
                measure.phrases?.length > 0 && titled("Phrases", measure.phrases.map(text => html("span", {class: "chip"}, named(text)))),
                own.series.length > 1 && titled(isVolume(own) ? "By night" : "By night, in percent", nightsChart(own, 280, 110)),
                whole && sum(measure.hours) > 0 && titled("By hour, in UTC", hoursChart(measure, brief.unit, 280, 110)),
                measure.kind === "topic" && reasonsGiven(calls),
                whole && breakdown(brief, own, draw))));
        if (!dialog.open)
            dialog.showModal();
        if (browser)
            browser.start();
        else
            dialog.querySelector(".close").focus();
    };
    dialog.onclose = () => dialog.remove();
    dialog.onmousedown = event => event.target === dialog && dialog.close();
    document.body.append(dialog);
    draw(first);
}
