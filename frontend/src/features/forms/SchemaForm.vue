<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed, nextTick, ref, shallowRef, useTemplateRef } from 'vue'

import { useSubmission } from '@/api/requests'
import ProblemNote from '@/design/ProblemNote.vue'

import { firstEntry, toJson } from './entries'
import { toField, type Schema } from './fields'
import SchemaField from './SchemaField.vue'

/** A form made from a JSON schema. `action` gets the values as JSON text. Give it a new key for a new schema. */
const props = defineProps<{ schema: Schema; label: string; submitLabel: string; action: (json: string) => unknown }>()

const field = toField(props.schema)
const entry = shallowRef(field.kind === 'json' ? '{}' : firstEntry(field))
const written = computed(() => toJson(field, entry.value))
const tried = ref(false)
const form = useTemplateRef('form')

const { busy, problem, submit } = useSubmission(async () => {
  tried.value = true
  if (!written.value.problems.size) return props.action(written.value.json)
  await nextTick()
  form.value?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus()
})
</script>

<template>
  <form ref="form" class="stack" :aria-label="label" @submit.prevent="submit">
    <SchemaField v-model="entry" :field :label path="" :problems="tried ? written.problems : undefined" />
    <ProblemNote :text="problem" />
    <div class="row">
      <NButton type="primary" attr-type="submit" :loading="busy">{{ submitLabel }}</NButton>
      <slot name="actions" />
    </div>
  </form>
</template>
