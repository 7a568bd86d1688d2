/* Usage: node tests/browser/screenshot.js RUN/report.html docs/report.png
 * Pictures a report from its top to the end of its flame graph. */
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./support.js";

const [report, path] = process.argv.slice(2);
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 800 } });
await page.goto(pathToFileURL(report).href);
await page.locator(".flame-pane").waitFor();
const graph = await page.locator(".graph-host").boundingBox();
const clip = graph ? { x: 0, y: 0, width: 1440, height: graph.y + graph.height + 4 } : undefined;
await page.screenshot({ path, clip, fullPage: true });
await browser.close();
