// Puts the page together from whatever its data holds.

function drawPage(data) {
    const {survey} = data;
    const half = node => fill(node, {class: "half"}, []);
    const sections = [
        survey && overviewSection(data),
        data.diff && changesSection(data),
        data.model && modelSection(data),
        survey?.scores && scoresSection(data),
        survey?.labelled > 0 && [half(intentsSection(data)), half(confidenceSection(data))],
        survey?.timeline && timelineSection(data),
        survey?.slots.length > 0 && slotsSection(data),
        survey?.rule_count > 0 && rulesSection(data),
        survey?.examples.length > 0 && examplesSection(data),
        data.sweep && sweepSection(data),
    ].flat().filter(Boolean);
    document.title = `${data.title} - retag report`;
    document.body.append(html("h1", {}, data.title),
        html("nav", {}, sections.map(node => html("a", {href: `#${node.id}`}, node.firstChild.textContent))),
        html("main", {}, sections), note(`Made by retag ${data.version}.`));
}

drawPage(JSON.parse(document.getElementById("data").textContent));
