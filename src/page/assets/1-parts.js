// The pieces that sections are made of. Strings only ever become text nodes and attributes, never markup.
"use strict";

// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];
const GREY = "#9aa5b4";

const count = number => number.toLocaleString("en");
const percent = (part, whole) => `${(100 * part / Math.max(whole, 1)).toFixed(1)}%`;
const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);
const intentName = name => name || "(none)";

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        node.setAttribute(name, value);
    node.append(...children.flat(Infinity).filter(child => child || child === 0));
    return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (...text) => html("p", {class: "note"}, text);
const said = (...text) => html("span", {class: "said", dir: "auto"}, text);
const cell = (...content) => html("td", {}, content);
const numberCell = text => html("td", {class: "number"}, text);
const barCell = (value, most) =>
    html("td", {class: "bar"}, html("div", {style: `width:${100 * value / Math.max(most, 1)}%`}));
const scrolling = content => html("div", {class: "scroll"}, content);
const omitted = (shown, total) => shown < total && note(`The first ${count(shown)} of ${count(total)}.`);
const about = (title, lines) => html("details", {}, html("summary", {}, title), html("pre", {}, lines.join("\n")));

function section(id, title, ...content) {
    return html("section", {id}, html("h2", {}, title), content);
}

const half = node => fill(node, {class: "half"}, []);

function figures(pairs) {
    return html("div", {class: "figures"},
        pairs.filter(Boolean).map(([value, name]) => html("div", {}, html("b", {}, value), html("span", {}, name))));
}

// A heading that starts with > stands over numbers.
function table(headings, rows, style = "") {
    const heading = text => html("th", text[0] === ">" ? {class: "number"} : {}, text.replace(/^>/, ""));
    return html("table", {class: style},
        html("thead", {}, html("tr", {}, headings.filter(text => text !== null).map(heading))),
        html("tbody", {}, rows.map(cells => html("tr", {}, cells))));
}

function menu(label, options) {
    return html("select", {"aria-label": label}, options.map(text => html("option", {}, text)));
}

function legend(series) {
    return html("div", {class: "legend"},
        series.map(({name, colour}) => html("span", {}, html("i", {style: `background:${colour}`}), name)));
}

// A plotting area from 0 to a round number, with its grid. x runs from 0 to 1.
function plot(width, height, most, title) {
    const [left, right, top, bottom] = [Math.min(58, 22 + 8 * count(Math.ceil(most)).length), width - 16, 8, height - 22];
    const unit = 10 ** Math.floor(Math.log10((most || 1) / 5));
    const step = unit * [1, 2, 5, 10].find(factor => 5 * factor * unit >= most);
    const ticks = Math.max(1, Math.ceil(most / step - 1e-9));
    const node = svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title});
    const x = share => left + share * (right - left);
    const y = value => bottom - (bottom - top) * value / (ticks * step);
    for (let tick = 0; tick <= ticks; tick++)
        node.append(svg("path", {class: "grid", d: `M${left} ${y(tick * step)}H${right}`}),
            svg("text", {x: left - 6, y: y(tick * step) + 4, "text-anchor": "end"}, count(tick * step)));
    const label = (share, text) => node.append(svg("text", {x: x(share), y: height - 5, "text-anchor": "middle"}, text));
    return {node, x, y, label};
}

// Stacked columns. Each series has a name, a colour and a value for each of the names.
function columns(width, height, names, series, title) {
    const totals = names.map((_, i) => sum(series.map(({values}) => values[i])));
    const area = plot(width, height, Math.max(5, largest(totals)), title);
    const pitch = area.x(1 / names.length) - area.x(0);
    names.forEach((name, i) => {
        let base = 0;
        for (const {name: part, colour, values} of series.filter(({values}) => values[i] > 0)) {
            const top = area.y(base + values[i]);
            area.node.append(svg("rect", {x: area.x(i / names.length) + 0.08 * pitch, y: top, width: 0.84 * pitch,
                height: area.y(base) - top, fill: colour}, svg("title", {}, `${name}: ${count(values[i])} ${part}`)));
            base += values[i];
        }
    });
    return area;
}

// Cells have `from`, `to` and `count`. Shade is the share of the row; of many labels, those most confused stay.
function matrix(cells, fromTitle, toTitle) {
    const LIMIT = 30;
    const weights = new Map();
    for (const {from, to, count} of cells)
        for (const name of [from, to])
            weights.set(intentName(name), (weights.get(intentName(name)) ?? 0) + (from === to ? 0 : count));
    const names = [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a)).slice(0, LIMIT).sort();
    const line = from => {
        const own = cells.filter(entry => intentName(entry.from) === from);
        const total = sum(own.map(entry => entry.count));
        return html("tr", {}, html("th", {}, from), names.map(to => {
            const rows = own.find(entry => intentName(entry.to) === to)?.count ?? 0;
            const shade = `rgb(${from === to ? "0 158 115" : "213 94 0"} / ${rows && 0.15 + 0.55 * rows / total})`;
            return html("td", {style: `background:${shade}`, title: `${from} → ${to}`}, rows > 0 && count(rows));
        }));
    };
    return [html("table", {class: "matrix"},
        html("thead", {}, html("tr", {}, html("th", {}, `↓ ${fromTitle}, ${toTitle} →`),
            names.map(name => html("th", {}, html("span", {}, name))))),
        html("tbody", {}, names.map(line))),
    names.length < weights.size && note(`The ${LIMIT} of ${count(weights.size)} intents that most often differ.`)];
}
