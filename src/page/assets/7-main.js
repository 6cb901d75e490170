// Puts the page together from whatever its data holds.

function labelSections(data) {
    const {survey} = data;
    return [
        survey && overviewSection(data),
        data.diff && (!data.brief || data.diff.paired > 0 || data.diff.rule_changes.length > 0) && changesSection(data),
        data.model && modelSection(data),
        survey?.scores && scoresSection(data),
        survey?.labelled > 0 && [half(intentsSection(data)), half(confidenceSection(data))],
        survey?.timeline && timelineSection(data),
        survey?.slots.length > 0 && slotsSection(data),
        survey?.rule_count > 0 && rulesSection(data),
        survey?.examples.length > 0 && examplesSection(data),
        data.sweep && sweepSection(data),
    ].flat().filter(Boolean);
}

const links = sections => html("nav", {}, sections.map(node => html("a", {href: `#${node.id}`}, node.firstChild.textContent)));

function drawPage(data) {
    const sections = labelSections(data);
    const brief = data.brief && readBrief(data.brief) && briefParts(data);
    const title = brief ? briefTitle(data) : data.title;
    const main = html("main", {}, brief?.nodes,
        brief && html("div", {id: "labels"}, html("h2", {}, "Behind the figures"), note("Row by row, for whoever keeps the rules and the model."), links(sections)), sections);
    document.title = `${title} - retag report`;
    document.body.append(html("header", {class: "top"}, html("div", {}, html("h1", {}, named(title)), brief?.summary), brief?.scope),
        links(brief ? [...main.querySelectorAll(".contents > section, #split, #labels")] : sections), main,
        note(`Made by retag ${data.version}`, brief && [" from ", named(data.title)], "."));
}

drawPage(JSON.parse(document.getElementById("data").textContent));
