// Starting, following and cancelling trainings, and those of the past.

import { button } from "./actions.js";
import { askingButton } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { count, status, time } from "./format.js";
import { refresh } from "./fresh.js";
import { card } from "./layout.js";
import { pagedTable } from "./lists.js";
import { failure } from "./notices.js";

const POLL_MS = 1500; // also while none runs, since trainings start by themselves
const UNFINISHED = 2; // at most one runs and one waits

export function trainingsCard(visit) {
  const trainings = visit.gallery.at("trainings");
  const meter = progressMeter(visit.gallery);
  const problem = h("div");
  let seen;

  async function poll() {
    const { items } = await trainings.get({ limit: UNFINISHED });
    const states = items.map((job) => job.id + job.status).join();
    meter.show(items.findLast((job) => !job.finished_at));
    if (seen !== undefined && states !== seen) refresh();
    seen = states;
    fill(problem);
  }

  visit.repeat(async () => {
    await poll().catch((error) => fill(problem, failure(error)));
    return POLL_MS;
  });
  const train = button("Train now", () => trainings.post().then(poll), "primary");
  return card({ title: "Trainings", actions: train }, problem, meter.element, historyOf(trainings));
}

/** It changes in place, so that the Cancel button keeps the focus. */
function progressMeter(gallery) {
  const bar = h("progress", { "aria-label": "Training progress" });
  const stage = h("span", { role: "status" });
  let shown;
  const element = h(
    "div.meter",
    { hidden: true },
    stage,
    bar,
    askingButton("Cancel", () => cancellation(gallery, shown)),
  );
  const show = (job) => {
    shown = job;
    element.hidden = !job;
    bar.value = job?.progress ?? 0;
    fill(stage, job && `Training ${job.id}: ${job.stage ?? job.status}`);
  };
  return { element, show };
}

async function cancellation(gallery, { id }) {
  const { items } = await gallery.at("erasures").get();
  const waiting = items.filter(({ waiting_for }) => waiting_for === "training").length;
  const stalled = `This stalls ${count(waiting, "erasure")} until another training has run. `;
  return {
    title: `Cancel training ${id}?`,
    text: `${waiting ? stalled : ""}Its work so far is lost. The active model goes on serving.`,
    submit: "Stop training",
    look: "danger",
    run: () => gallery.at("trainings", id, "cancel").post(),
  };
}

function historyOf(trainings) {
  return pagedTable({
    limit: 5,
    load: (page) => trainings.get(page),
    nothing: () => "No training yet. It takes two subjects or more; matching works without it.",
    columns: {
      Training: (job) => job.id,
      Status: (job) => status(job.status),
      Cause: (job) => job.cause,
      Queued: (job) => time(job.created_at),
      Outcome: (job) => job.message,
    },
  });
}
