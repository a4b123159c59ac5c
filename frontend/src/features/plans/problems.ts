import { watchDebounced } from '@vueuse/core'
import { computed, ref, type Ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'

import { type Draft, fromDraft } from './draft'

/** A section's name, or a step's key, which follows the step when it is moved. */
type Place = string | symbol

const DETAILS = ['name', 'serviceGroup', 'toolName', 'description']

/** What the server finds wrong with the draft, asked again whenever the typing pauses. */
export function useProblems(draft: Ref<Draft>, id: () => string | undefined) {
  const { t } = useI18n()
  const written = computed(() => fromDraft(draft.value))
  const found = shallowRef<{ place: Place; message: string; isBlank: boolean }[]>([])
  // What is merely not filled in yet is no mistake until a save is tried.
  const strict = ref(false)
  let latest = 0

  async function check() {
    const turn = ++latest
    const { name } = draft.value
    const steps = draft.value.steps.map(({ key, subject }) => ({ key, subject }))
    const body = written.value.plan
    const { problems } = await unwrap(api.POST('/api/admin/plans/check', { params: { query: { id: id() } }, body }))
    if (turn !== latest) return
    found.value = problems.map(({ section, message, index }) => {
      const step = steps[index ?? -1]
      const place = step?.key ?? (DETAILS.includes(section) ? 'details' : section)
      const isBlank = step ? !step.subject : place === 'steps' || (place === 'details' && !name)
      return { place, message, isBlank }
    })
  }

  const shown = computed(() => [
    ...found.value.filter(({ isBlank }) => strict.value || !isBlank),
    ...written.value.unreadable.map((part) => ({ place: 'result', message: t(`plans.result.${part}Unreadable`) })),
  ])

  // A check that fails in passing needs no notice: the next save meets the same failure, and reports it.
  const checkQuietly = () => check().catch(() => undefined)
  watchDebounced(() => JSON.stringify(written.value.plan), checkQuietly, { debounce: 600 })
  if (draft.value.steps.length) void checkQuietly()

  /** A check from before a plan's first save would take the saved plan for another of the same name. */
  function clear() {
    latest++
    found.value = []
    strict.value = false
  }

  return {
    strict,
    clear,
    check,
    count: computed(() => shown.value.length),
    at: (place: Place) => shown.value.filter((one) => one.place === place).map(({ message }) => message),
  }
}
