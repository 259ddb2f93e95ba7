"""A snapshot of a real page in Chromium, with planted leaks."""
import json
import os
import subprocess

from support import PATIENCE, scratch_folder
from support.reporting import ReportTest, pick

PAGE = """<body><div id="attached"></div><script>
class Panel { rows = []; }
class Widget { data = new Array(500).fill(0.5); }
window.panel = new Panel();
const registry = new Map();
for (let i = 0; i < 300; i++) {
  const row = document.body.appendChild(document.createElement('div'));
  row.id = 'hush' + i;
  row.innerHTML = '<span>hush</span>';
  row.remove();
  panel.rows.push(row);
  document.body.appendChild(document.createElement('p')).addEventListener('click', function onClick() {});
}
for (let i = 0; i < 200; i++) {
  const widget = new Widget();
  addEventListener('resize', function onResize() { return widget; });
  registry.set('hush' + i, new Widget());
}
</script>"""
# The sandbox cannot start as root or in a container, and the page is the test's own.
FLAGS = ["--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]


class Browser:
    """Speaks DevTools' protocol through descriptors 3 and 4. WebDriver would not pass on its events."""

    def __init__(self, folder):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", "timeout", str(PATIENCE),
             "chromium", *FLAGS, f"--user-data-dir={folder}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.unread, self.events, self.session = b"", [], {}

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            if not more:
                raise EOFError("Chromium has ended")
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        message = {"id": 1, "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := self.receive()):
            pass
        return answer["result"]

    def snapshot(self, address):
        page = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **page, flatten=True)
        self.call("Page.navigate", url=address)
        while not self.call("Runtime.evaluate", expression="'panel' in window")["result"].get("value"):
            pass
        self.call("HeapProfiler.takeHeapSnapshot")
        return "".join(event["params"]["chunk"] for event in self.events
                       if event.get("method") == "HeapProfiler.addHeapSnapshotChunk")

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate(timeout=PATIENCE)


class Page(ReportTest):
    def test_report_names_detached_nodes_listeners_and_a_map(self):
        browser = Browser(scratch_folder(self.addCleanup, ignore_cleanup_errors=True))
        self.addCleanup(browser.close)
        address = (self.folder / self.write("page.html", PAGE.encode())).as_uri() + "?token=hush"
        self.write("heap", browser.snapshot(address).encode())
        heap = self.heap("report", "heap", "-n", "all")
        self.assertEqual(pick(heap["detached"], "class_name", "instance_count", "held_by"),
                         [("Detached <div>", 300, "Panel.rows")])
        self.assertEqual(pick(heap["listeners"], "class_name", "instance_count"), [("onResize()", 200)])
        self.assertIn(("Widget", 200, "(module page.html).registry"),
                      pick(heap["suspects"], "class_name", "instance_count", "held_by"))
        self.assertNotIn("hush", json.dumps(heap))
        self.assertEqual(self.heap("show", "heap", "Panel.rows[7]")["value"], '<div id="hush7">')
