// The graph of each seat's chance to win over the steps of a game.
"use strict";

const MAX_GRAPH_POINTS = 200; // per curve; keeps a step quick in a game of any length

// `curves` has a list of { step, win } per seat. `marks` are { step, seat, mark }.
// Places are percentages, so that the graph stretches and its text does not.
function drawGraph(root, { curves, marks, step: now, last }) {
  const x = ({ step }) => `${2 + (96 * step) / Math.max(1, last)}%`;
  const y = ({ win }) => `${90 - 80 * win}%`;
  const rules = [0, 0.5, 1].map((win) => svg("g", { class: "rule" },
    svg("line", { x2: "100%", y1: y({ win }), y2: y({ win }) }),
    svg("text", { x: -4, y: y({ win }) }, `${100 * win}%`)));
  const cursor = svg("line", { class: "cursor", x1: x({ step: now }), x2: x({ step: now }), y2: "100%" });
  const thinned = curves.map((all) =>
    all.filter((_, i) => !i || (all.length - 1 - i) % Math.ceil(all.length / MAX_GRAPH_POINTS) === 0));
  const drawn = thinned.flatMap((points, index) => {
    if (!points.length) return [];
    const current = pointOnCurve(points, now);
    const lines = points.slice(1).map((to, i) =>
      svg("line", { x1: x(points[i]), y1: y(points[i]), x2: x(to), y2: y(to) }));
    return svg("g", { class: `curve seat${index + 1}` }, ...lines,
      svg("circle", { cx: x(current), cy: y(current), r: 8 }), svg("text", { x: x(current), y: y(current) }, index + 1));
  });
  const dots = marks.map(({ step, seat, mark }) => {
    const point = pointOnCurve(thinned[seat - 1], step);
    return svg("circle", { class: `mark ${mark}`, cx: x(point), cy: y(point), r: 3.5 }, svg("title", {}, mark));
  });
  root.replaceChildren(...rules, cursor, ...drawn, ...dots);
}

// Returns the point of a drawn curve at this step, or the curve's nearer end.
function pointOnCurve(points, step) {
  const next = points.findIndex((point) => point.step >= step);
  if (next <= 0) return points.at(next);
  const [from, to] = [points[next - 1], points[next]];
  return { step, win: from.win + ((to.win - from.win) * (step - from.step)) / (to.step - from.step) };
}

// Returns the step that lies under a click on the graph.
function stepOnGraph(root, event, last) {
  const box = root.getBoundingClientRect();
  return Math.round((((event.clientX - box.x) / box.width - 0.02) / 0.96) * last);
}
