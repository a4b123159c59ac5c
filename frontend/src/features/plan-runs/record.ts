import type { PendingInput, PlanEvent, PlanRun, StepRecord } from '@/api/types'

/** A run as far as it has been told. */
export interface Followed {
  run: PlanRun
  /** Every input that was seen waiting, with its step's path. One that is settled stays, to say how it ended. */
  asked: { path: string; input: PendingInput }[]
}

export function reduce(before: Followed | undefined, event: PlanEvent): Followed | undefined {
  const run = changed(before?.run, event)
  if (!run) return before
  // A sub-plan repeats the inputs of its steps, which come later here and so win.
  const waiting = walk(run.steps).flatMap(({ path, step }) => step.pending.map((input) => ({ path, input })))
  const asked = new Map([...(before?.asked ?? []), ...waiting].map((one) => [one.input.id, one]))
  return { run, asked: [...asked.values()] }
}

function changed(run: PlanRun | undefined, event: PlanEvent): PlanRun | undefined {
  switch (event.type) {
    case 'run':
    case 'final':
      return event.run
    case 'step':
      return run && { ...run, steps: run.steps.map((step) => (step.id === event.step.id ? event.step : step)) }
    default:
      // A tab left open across an upgrade may meet events that it does not know.
      event satisfies never
      return run
  }
}

/** Each step before those of its sub-plan. Ids repeat between plans, so a step is known by its path. */
export function walk(steps: StepRecord[], above = ''): { path: string; step: StepRecord }[] {
  return steps.flatMap((step) => [{ path: pathOf(above, step), step }, ...walk(step.steps, pathOf(above, step))])
}

export function pathOf(above: string, { id }: StepRecord): string {
  return above ? `${above}/${id}` : id
}

export function isWorking({ status }: Pick<PlanRun, 'status'>): boolean {
  return status === 'queued' || status === 'running'
}

export function isOpen(run: PlanRun): boolean {
  return isWorking(run) || run.status === 'waiting'
}

/** An honest "not found" completes its step, but must not pass for an answer. */
export function standingOf({ status, outcome }: StepRecord) {
  return status === 'completed' && outcome === 'not_found' ? 'notFound' : status
}
