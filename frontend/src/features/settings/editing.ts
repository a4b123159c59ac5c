import { computed, reactive, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, ApiError, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import type { Settings } from '@/api/types'

import { fromDraft, toDraft, type Draft } from './draft'
import type { Field, Key } from './groups'
import { findMistake } from './mistakes'

const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other)
const pick = (from: Record<Key, unknown>, keys: Key[]) => Object.fromEntries(keys.map((key) => [key, from[key]]))

/** The settings between loading and saving. */
export function useEditing(initial: Settings, fields: Field[]) {
  const { t, n } = useI18n()
  const defaults = Object.fromEntries(fields.map((field) => [field.key, field.default])) as Settings
  const saved = shallowRef(initial)
  const draft = reactive(toDraft(initial))
  const untouched = computed(() => toDraft(saved.value))
  const pristine = toDraft(defaults)
  const changed = computed(() => fields.map(({ key }) => key).filter((key) => !same(draft[key], untouched.value[key])))
  /** What the server said of the values that it was sent. Each reason stands for as long as its value does. */
  const refusal = shallowRef<{ sent: Draft; reasons: Partial<Record<Key, string>> }>()

  const problems = computed(() => {
    const found: Partial<Record<Key, string>> = {}
    for (const field of fields.filter(({ key }) => changed.value.includes(key))) {
      const mistake = findMistake(field, draft[field.key])
      const { sent, reasons } = refusal.value ?? {}
      if (reasons?.[field.key] && same(sent?.[field.key], draft[field.key])) found[field.key] = reasons[field.key]
      if (!mistake) continue
      const values = Object.entries(mistake.values).map(([name, one]) => [name, typeof one === 'number' ? n(one) : one])
      found[field.key] = t(`settings.${mistake.text}`, Object.fromEntries(values))
    }
    return found
  })

  /** Sends only what was changed, so that another admin's changes survive. */
  async function save() {
    const sent = JSON.parse(JSON.stringify(draft)) as Draft
    const body = pick(fromDraft(sent, saved.value), changed.value)
    try {
      saved.value = (await unwrap(api.PATCH('/api/admin/settings', { body }))) as Settings
    } catch (error) {
      if (!(error instanceof ApiError && error.errors)) throw error
      refusal.value = { sent, reasons: error.errors }
      throw new FormError(t('settings.invalid'))
    }
    const notTypedSince = fields.map(({ key }) => key).filter((key) => same(draft[key], sent[key]))
    Object.assign(draft, pick(toDraft(saved.value), notTypedSince))
  }

  return {
    saved,
    draft,
    changed,
    problems,
    save,
    valuesOf: (keys: Key[]) => pick(fromDraft(draft, saved.value), keys),
    isDefault: (key: Key) => same(draft[key], pristine[key]),
    reset: (keys: Key[]) => Object.assign(draft, pick(toDraft(defaults), keys)),
    discard: () => Object.assign(draft, toDraft(saved.value)),
  }
}
