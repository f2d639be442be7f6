
const { cases, scenarios } = JSON.parse(document.getElementById("data").textContent);
const [filter, failuresOnly, list, detail] = ["filter", "failures", "list", "detail"].map((id) => document.getElementById(id));
const titleOf = (entry) => (entry.name ? `${entry.scenario}/${entry.name}` : entry.scenario);
const badge = (status) => element("span", { class: `status ${status}` }, status);

/** Pixels. Rows have one height, so that only those in view need to exist. */
const ROW_HEIGHT = 44;
let shown = cases;
let selected = null;

function drawList() {
  const first = Math.floor(list.scrollTop / ROW_HEIGHT);
  const row = (entry, index) =>
    element(
      "div",
      {
        class: "row",
        style: `top:${(first + index) * ROW_HEIGHT}px;height:${ROW_HEIGHT}px`,
        title: titleOf(entry),
        "aria-current": entry === selected && "true",
        onclick: () => select(entry),
      },
      badge(entry.status),
      element("span", { class: "names" }, element("b", {}, entry.scenario), element("span", {}, entry.name)),
    );
  const rows = shown.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 1).map(row);
  list.replaceChildren(element("div", { style: `height:${shown.length * ROW_HEIGHT}px` }, rows));
}

/** Every word must occur in the case's status, name or material. */
function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  shown = cases.filter((entry) => {
    const text = `${entry.status} ${titleOf(entry)} ${entry.material ?? ""}`.toLowerCase();
    return !(failuresOnly.checked && entry.status === "pass") && words.every((word) => text.includes(word));
  });
  document.getElementById("shown").textContent = `${shown.length} of ${cases.length}`;
  list.scrollTop = 0;
  drawList();
  select(shown.includes(selected) ? selected : shown[0]);
}

function metricsTable(entry) {
  const checks = entry.checks ?? [];
  const names = new Set([...checks.map((check) => check.metric), ...Object.keys(entry.metrics)]);
  const limit = ({ min, max, met, waived }) => {
    const bounds = [min !== undefined && `≥ ${min}`, max !== undefined && `≤ ${max}`].filter(Boolean).join(", ");
    const [kind, mark] = met ? ["pass", "✓"] : waived === undefined ? ["fail", "✗"] : ["new", "waived"];
    return element("div", { class: kind }, `${bounds} ${mark}`);
  };
  const row = (metric) =>
    element(
      "tr",
      {},
      element("td", {}, metric),
      element("td", { class: "number" }, figure(entry.metrics[metric])),
      element("td", {}, checks.filter((check) => check.metric === metric).map(limit)),
    );
  const heading = element("tr", {}, element("th", {}, "Metric"), element("th", { class: "number" }, "Value"), element("th", {}, "Expected"));
  return names.size > 0 && element("table", { id: "metrics" }, heading, [...names].map(row));
}

function select(entry) {
  selected = entry;
  if (!entry) {
    detail.replaceChildren(element("p", { class: "quiet" }, "No case to show."));
    return;
  }
  history.replaceState(null, "", `#${encodeURIComponent(titleOf(entry))}`);
  const top = shown.indexOf(entry) * ROW_HEIGHT;
  if (top >= 0) list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  drawList();

  const awaits = entry.snapshot && entry.snapshot.state !== "matches";
  const paragraphs = (lines, kind) => lines.length > 0 && element("p", { class: kind }, lines.join("\n"));
  detail.replaceChildren(
    element(
      "div",
      {},
      element("h2", {}, badge(entry.status), titleOf(entry)),
      element("p", { id: "description", class: "quiet" }, Object.hasOwn(scenarios, entry.scenario) && scenarios[entry.scenario]),
      paragraphs(entry.reasons, "reason"),
      paragraphs(entry.remarks, "remark"),
      awaits && element("p", { class: "quiet" }, "To take the new renders: ", element("code", {}, "relievo accept --from REPORT_FOLDER [FILTER]")),
      element("div", { class: "columns" }, viewer(entry), metricsTable(entry)),
      element("div", { id: "plots" }, plots(entry, cases, select)),
    ),
  );
}

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) select(shown[shown.indexOf(selected) + step] ?? selected);
  else if (event.key === "/" && event.target !== filter) filter.focus();
  else return;
  event.preventDefault();
});
filter.addEventListener("input", applyFilter);
failuresOnly.addEventListener("change", applyFilter);
list.addEventListener("scroll", drawList);
new ResizeObserver(drawList).observe(list);

selected = cases.find((entry) => `#${encodeURIComponent(titleOf(entry))}` === location.hash);
applyFilter();
