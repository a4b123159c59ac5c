<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed, nextTick, ref, shallowRef, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { ApiError } from '@/api/client'
import { useSubmission } from '@/api/requests'
import ProblemNote from '@/design/ProblemNote.vue'

import { filledEntry, firstEntry, placed, toJson } from './entries'
import { toField, type Schema } from './fields'
import SchemaField from './SchemaField.vue'

/**
 * A form made from a JSON schema. `action` gets the values as JSON text. Give it a new key for a new schema.
 * With `values`, even none, every default is filled in too.
 */
const props = defineProps<{
  schema: Schema
  label: string
  submitLabel: string
  action: (json: string) => unknown
  values?: Record<string, unknown>
}>()

const { t } = useI18n()
const field = toField(props.schema)
const entry = shallowRef(
  props.values ? filledEntry(field, props.values) : field.kind === 'json' ? '{}' : firstEntry(field),
)
const written = computed(() => toJson(field, entry.value))
const tried = ref(false)
const refused = shallowRef(new Map<string, string>())
const form = useTemplateRef('form')
const problems = computed(() => {
  const own = tried.value ? [...written.value.problems] : []
  const worded = own.map(([path, { text, limit }]) => [path, t(`forms.problems.${text}`, { limit })] as const)
  return new Map([...refused.value, ...worded])
})

watch(entry, (now, before) => {
  const isUntouched = (index: number) => now[index] === before[index]
  refused.value = new Map([...refused.value].filter(([path]) => isUntouched(Number(path.slice(1)))))
})

const { busy, problem, submit } = useSubmission(async () => {
  tried.value = true
  refused.value = new Map()
  try {
    if (!written.value.problems.size) return await props.action(written.value.json)
  } catch (error) {
    const { found, rest } = placed(field, (error instanceof ApiError && error.errors) || {})
    refused.value = found
    if (!found.size || rest.length) throw error
  }
  await nextTick()
  form.value?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus()
})
</script>

<template>
  <form ref="form" class="stack" :aria-label="label" @submit.prevent="submit">
    <SchemaField v-model="entry" :field :label path="" :problems />
    <slot />
    <ProblemNote :text="problem" />
    <div class="row">
      <NButton type="primary" attr-type="submit" :loading="busy">{{ submitLabel }}</NButton>
      <slot name="actions" :busy />
    </div>
  </form>
</template>
