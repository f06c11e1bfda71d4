// The controls, and what the panels show.
{
  const byId = (id) => document.getElementById(id);
  const INK = { colour: "currentColor" };
  const { axes, strategies } = setup;
  const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);
  const shownX = (x) => (axes.x.log ? axes.x.low * (axes.x.high / axes.x.low) ** x : axes.x.low + (axes.x.high - axes.x.low) * x);
  const shownY = (y) => axes.y.low + ((axes.y.high - axes.y.low) * (y + 2)) / 4;
  const said = (axis, value) => `${axis.name} = ${Number(value.toPrecision(4))} ${axis.unit}`.trim();
  const percent = (p) => (p > 0.999 ? "> 99.9%" : p < 0.001 ? "< 0.1%" : `${(100 * p).toFixed(1)}%`);
  const grid = setup.x.slice(0, setup.candidates).map(shownX);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const offers = (name) => setup.offered.includes(name);
  const chosen = () => [byId("strategy").value, Number(byId("alpha").value)];
  const sizes = new Map();
  const panel = (id, ...rest) => new Panel(byId(id), sizes.get(id) ?? { width: 600, height: 200 }, ...rest);
  const earlier = []; // the observations before each change, for Undo
  let timer = null;
  globalThis.study = new Study(setup.observations);

  function drawHypotheses() {
    const truth = byId("truth").checked ? setup.truth : [];
    const bands = study.processes.map((each) => [-1.96, 1.96].map((z) => grid.map((_, i) => each.mean[i] + z * Math.sqrt(each.variance(i)))));
    const values = [-2.2, 2.2, ...bands.flat(2), ...truth, ...study.observations.map((seen) => 1.15 * seen.y)];
    const y = { low: shownY(Math.min(...values)), high: shownY(Math.max(...values)), title: titleOf(axes.y) };
    const plot = panel("curves", { ...axes.x, title: offers("objectives") ? "" : titleOf(axes.x) }, y);
    study.processes.forEach((each, m) => {
      plot.band(grid, ...bands[m].map((edge) => edge.map(shownY)), setup.pens[m], bands.length < 4 ? 0.16 : 0.08);
      for (const curve of byId("samples").checked ? each.samples : []) plot.line(grid, curve.map(shownY), { colour: setup.pens[m].colour }, 1, 0.55);
      plot.line(grid, each.mean.map(shownY), setup.pens[m]);
    });
    if (truth.length) plot.line(grid, truth.map(shownY), { ...INK, dash: "dot" }, 2);
    if (offers("objectives")) plot.upright(grid[study.ask(...chosen())], strategies[chosen()[0]].pen, 0.45);
    study.observations.forEach(({ index, y: value }, i) => {
      const last = i === study.observations.length - 1;
      plot.dot(shownX(setup.x[index]), shownY(value), last ? 6 : 4, i < setup.start ? "start" : `${i - setup.start + 1}`);
    });
  }

  function drawObjectives() {
    const [strategy, alpha] = chosen();
    const names = [...new Set(["entropy", "maxce", strategy])];
    byId("score2").style.display = names[2] ? "" : "none";
    names.forEach((name, row) => {
      const [scores, next, { title, unit, pen }] = [study.scores(name, alpha), grid[study.ask(name, alpha)], strategies[name]];
      const low = Math.min(...scores, ["mix", "uncertainty"].includes(name) ? Infinity : 0);
      const spread = Math.max(...scores) - low;
      const y = { low, high: low + (spread > 1e-9 * Math.abs(low) + 1e-200 ? 1.05 * spread : 1), title: unit };
      const x = { ...axes.x, title: row === names.length - 1 ? titleOf(axes.x) : "" };
      const plot = panel(`score${row}`, x, y, `${title} · next ${said(axes.x, next)}`);
      plot.line(grid, scores, pen);
      plot.upright(next, pen);
    });
  }

  function drawBelief() {
    study.logWeights.map(Math.exp).forEach((p, m) => {
      const row = byId("bars").children[m];
      row.querySelector("b").textContent = percent(p);
      row.querySelector("i").style.width = `${100 * p}%`;
    });
    const entropies = study.trace.slice(setup.start).map(criteria.entropy);
    const x = { low: 0, high: Math.max(8, entropies.length - 1), title: "queries", whole: true };
    const plot = panel("trace", x, { low: 0, high: 1.05 * Math.log(setup.names.length), title: "entropy (nats)" });
    plot.line([...entropies.keys()], entropies, INK, 2);
    if (entropies.length < 32) entropies.forEach((value, i) => plot.dot(i, value, 3));
  }

  function story() {
    const [count, seen] = [study.observations.length - setup.start, study.observations.at(-1)];
    const p = study.logWeights.map(Math.exp);
    const leader = p.indexOf(Math.max(...p));
    const last = count
      ? `Query ${count} (${seen.by}) gave ${said(axes.y, shownY(seen.y))} at ${said(axes.x, shownX(setup.x[seen.index]))}.`
      : `No query yet. Press Step${offers("click") ? ", or click the plot" : ""}.`;
    if (p[leader] <= 0.95 || !offers("probabilities")) return last;
    return `${last} ${setup.verdicts[leader][Number(byId("truth").checked)]}`;
  }

  function draw() {
    drawHypotheses();
    if (offers("objectives")) drawObjectives();
    drawBelief();
    byId("story").textContent = story();
    byId("idea").textContent = strategies[chosen()[0]].idea;
    byId("alpha-value").textContent = chosen()[1].toFixed(2);
    byId("step").disabled = byId("play").disabled = study.observations.length >= setup.most;
    byId("reset").disabled = study.observations.length === setup.start;
    byId("undo").disabled = byId("reset").disabled && !earlier.length;
  }

  function play(on) {
    clearInterval(timer);
    timer = on ? setInterval(step, 700) : null;
    byId("play").textContent = on ? "Pause" : "Play";
  }

  function measure(index, by) {
    if (study.observations.length >= setup.most) return play(false);
    earlier.push([...study.observations]);
    study.measure(index, by);
    draw();
  }

  function step() {
    measure(study.ask(...chosen()), strategies[chosen()[0]].title);
  }

  function goBack(observations) {
    play(false);
    globalThis.study = new Study(observations);
    draw();
  }

  function clicked({ currentTarget: svg, clientX, detail }) {
    const share = svg.shareAt(clientX - svg.getBoundingClientRect().left);
    if (detail > 1 || share < -0.02 || share > 1.02) return; // a double click counts once
    play(false);
    measure(Math.round(Math.min(Math.max(share, 0), 1) * (setup.candidates - 1)), "your choice");
  }

  for (const [id, text] of Object.entries({ question: setup.question, "answer-text": setup.answer })) byId(id).textContent = text;
  for (const [term, sentence] of Object.entries(setup.terms)) {
    byId("terms").appendChild(make("button", { textContent: term })).onclick = () => (byId("meaning").textContent = sentence);
  }
  byId("answer").hidden = !setup.answer;
  for (const element of document.querySelectorAll("[data-needs]")) if (!offers(element.dataset.needs)) element.style.display = "none";
  for (const purpose of new Set(Object.values(strategies).map((each) => each.purpose))) {
    const group = byId("strategy").appendChild(make("optgroup", { label: purpose }));
    for (const [name, each] of Object.entries(strategies)) if (each.purpose === purpose) group.append(new Option(each.title, name));
  }
  setup.names.forEach((name, m) => {
    const row = byId("bars").appendChild(byId("bar").content.firstElementChild.cloneNode(true));
    row.querySelector("span").textContent = name;
    row.querySelector("small").textContent = setup.details[m];
    row.style.setProperty("--colour", setup.pens[m].colour);
    byId("legend").appendChild(make("span", { className: "key", textContent: name })).style.setProperty("--colour", setup.pens[m].colour);
  });
  for (const name of ["strategy", "alpha"]) byId(name).value = setup.shown[name];
  for (const name of ["truth", "samples"]) byId(name).checked = setup.shown[name];

  byId("step").onclick = () => { play(false); step(); };
  byId("play").onclick = () => play(!timer);
  byId("undo").onclick = () => goBack(earlier.pop() ?? study.observations.slice(0, -1));
  byId("reset").onclick = () => { earlier.push(study.observations); goBack(study.observations.slice(0, setup.start)); };
  byId("alpha").oninput = () => { byId("strategy").value = "mix"; draw(); };
  for (const name of ["strategy", "truth", "samples"]) byId(name).onchange = draw;
  if (offers("click")) for (const svg of document.querySelectorAll("#world svg")) svg.onclick = clicked;

  const sizer = new ResizeObserver((changes) => {
    for (const { target } of changes) sizes.set(target.id, target.getBoundingClientRect());
    requestAnimationFrame(draw);
  });
  for (const svg of document.querySelectorAll("svg")) sizer.observe(svg);
  draw();
}
