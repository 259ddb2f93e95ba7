// The explorer: waits for the trace to load, and then for as long as the server is there.
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatAmount, visible } from "../components/format";
import { App } from "./App";
import { getStatus, isGone, type Status } from "./server";
import { useStore } from "./store";

const STAGES = ["Reading", "Building the tables", "Finding dominators", "Finding root paths", "Reading values"];
const LOADING_MILLISECONDS = 60;
const HEARTBEAT_MILLISECONDS = 3000;

function Loading({ status: { trace, stage, done, total } }: { status: Status }) {
  return (
    <main class="loading" aria-busy="true">
      <h1>{visible(trace)}</h1>
      {total ? <progress aria-label="Loading" value={done} max={total} /> : <progress aria-label="Loading" />}
      <p class="faint">
        {STAGES[stage] ?? "Working"}… {stage === 0 && done > 0 && formatAmount(done, "bytes")}
      </p>
    </main>
  );
}

function Explorer() {
  const [status, setStatus] = useState<Status>();
  const hasGone = useStore(isGone);
  useEffect(() => {
    const ask = async () => {
      const next = await getStatus().catch(() => undefined);
      if (next) setStatus((old) => (old?.is_ready ? old : next));
      setTimeout(() => void ask(), next && !next.is_ready ? LOADING_MILLISECONDS : HEARTBEAT_MILLISECONDS);
    };
    void ask();
  }, []);
  return (
    <>
      {hasGone && (
        <p class="note warning gone" role="alert">
          {status?.is_ready
            ? "heapsql has stopped, or the connection to it is lost. What is on the screen stays."
            : "heapsql has stopped before the trace was loaded. Its terminal says why."}{" "}
          To go on, run <code>heapsql ui</code> again.
        </p>
      )}
      {status && (status.is_ready ? <App status={status} /> : !hasGone && <Loading status={status} />)}
    </>
  );
}

render(<Explorer />, document.body.appendChild(document.createElement("div")));
