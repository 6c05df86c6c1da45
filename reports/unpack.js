// Allure takes each of its files from allureReportData, in base64.
(async () => {
  const packed = await fetch(`data:application/gzip;base64,${document.getElementById("packed").textContent}`);
  const files = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).json();
  for (const [name, bytes] of Object.entries(files)) window.allureReportData[name] = btoa(bytes);
  window.allureReportDataReady = true;
  const app = document.createElement("script");
  app.src = `data:text/javascript;base64,${window.allureReportData["app.js"]}`;
  document.body.append(app);
})();
