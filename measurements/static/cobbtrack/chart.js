// The patient's trend. A point opens its film.

let chart;

async function draw() {
  if (chart) Plotly.purge(chart);
  chart = document.getElementById("chart");
  if (!chart) return;
  const { data, layout } = JSON.parse(document.getElementById("figure").textContent);
  await Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true, showTips: false });
  chart.on("plotly_click", ({ points: [point] }) => point.customdata && location.assign(point.customdata));
}

draw();
document.addEventListener("refreshed", draw);
for (const kind of ["beforeprint", "afterprint"]) addEventListener(kind, () => chart && Plotly.Plots.resize(chart));
