import { computed, ref, shallowRef } from 'vue'

import { api, hasStatus, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import type { Plan, PlanDefinition, PlanForm, Publication } from '@/api/types'

import { type Draft, fromDraft, toDraft } from './draft'
import { useProblems } from './problems'

const PLAN = '/api/admin/plans/{id}'
const at = (id: string) => ({ params: { path: { id } } })
const snapshot = (draft: Draft) => JSON.stringify(draft)

export const fetchPlan = (id: string) => unwrap(api.GET(PLAN, at(id)))

/** A plan between loading and saving. One that is new starts empty, or from `proposal`. */
export function usePlanEditing(initial?: Plan, proposal?: PlanDefinition) {
  const saved = shallowRef(initial)
  const draft = ref(toDraft(initial ?? proposal ?? {}))
  const untouched = ref(snapshot(toDraft(initial ?? {})))
  /** What someone else did to the plan meanwhile: their version, or its deletion. */
  const overtaken = shallowRef<Plan | 'deleted'>()
  const problems = useProblems(draft, () => (overtaken.value === 'deleted' ? undefined : saved.value?.id))
  /** Counts the times that the draft was replaced, so that the fields start afresh. */
  const generation = ref(0)

  function adopt(plan: Plan) {
    saved.value = plan
    draft.value = toDraft(plan)
    untouched.value = snapshot(draft.value)
    overtaken.value = undefined
    problems.strict.value = false
    generation.value++
  }

  async function send(body: PlanForm, over: Plan | undefined) {
    if (!over) return unwrap(api.POST('/api/admin/plans', { body }))
    return unwrap(api.PUT(PLAN, { ...at(over.id), body: { ...body, baseVersion: over.version } }))
  }

  async function explain(error: unknown, over: Plan | undefined): Promise<never> {
    const newest = over && hasStatus(error, 409) ? await fetchPlan(over.id) : over
    if (hasStatus(error, 404) || newest?.version !== over?.version) {
      overtaken.value = hasStatus(error, 404) ? 'deleted' : newest
      throw new FormError()
    }
    if (!hasStatus(error, 400) && !hasStatus(error, 409)) throw error
    await problems.check()
    throw problems.count.value ? new FormError() : error
  }

  /** With `anyway`, on top of what someone else did. Their version stays in the history. */
  async function save({ anyway = false } = {}) {
    const { plan, unreadable } = fromDraft(draft.value)
    const sent = JSON.parse(snapshot(draft.value)) as Draft
    const other = anyway ? overtaken.value : undefined
    const over = other === 'deleted' ? undefined : (other ?? saved.value)
    problems.strict.value = true
    if (unreadable.length) throw new FormError()
    saved.value = await send(plan, over).catch((error: unknown) => explain(error, over))
    draft.value.toolName ||= saved.value.toolName
    untouched.value = snapshot({ ...sent, toolName: sent.toolName || saved.value.toolName })
    overtaken.value = undefined
    problems.clear()
  }

  /** Of the plan as it is saved. A tool name belongs to a version, so a new one makes a version. */
  async function publish(toolName: string, body: Publication) {
    const plan = saved.value!
    adopt(
      toolName === plan.toolName
        ? await unwrap(api.PUT(`${PLAN}/publication`, { ...at(plan.id), body }))
        : await send({ ...fromDraft(draft.value).plan, ...body, toolName }, plan),
    )
  }

  async function restore(number: number) {
    const path = { id: saved.value!.id, number }
    adopt(await unwrap(api.POST(`${PLAN}/versions/{number}/restore`, { params: { path } })))
  }

  async function remove() {
    await unwrap(api.DELETE(PLAN, at(saved.value!.id)))
    untouched.value = snapshot(draft.value)
  }

  const changed = computed(() => snapshot(draft.value) !== untouched.value)
  return { saved, draft, changed, overtaken, problems, generation, adopt, save, publish, restore, remove }
}
