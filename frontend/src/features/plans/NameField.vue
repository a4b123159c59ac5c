<script setup lang="ts">
import TextField from '@/design/TextField.vue'

import { isName } from './references'

/** A name that placeholders use. `names` are those of its kind, its own among them. */
const props = defineProps<{ label: string; hint?: string; names: string[] }>()
const name = defineModel<string>({ required: true })
const emit = defineEmits<{ rename: [from: string, to: string] }>()

let inUse = name.value

// Only when the field is left: a half-typed name may be another's, and their placeholders would merge.
function settle() {
  if (name.value === inUse || !isName(name.value) || props.names.filter((one) => one === name.value).length > 1) return
  if (!props.names.includes(inUse)) emit('rename', inUse, name.value)
  inUse = name.value
}
</script>

<template>
  <TextField v-model="name" code :label :hint @focusout="settle" @keydown.enter="settle" />
</template>
