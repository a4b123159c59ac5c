<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { NButton, NInput } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { useLoaded } from '@/api/requests'
import CheckList from '@/design/CheckList.vue'
import LoadState from '@/design/LoadState.vue'

import { fetchGroups } from './groups'

/** Unless `existingOnly`, a new name can be typed, and the server makes that group when the form is saved. */
defineProps<{ label?: string; hint?: string; existingOnly?: boolean }>()
const chosen = defineModel<string[]>({ required: true })

const { t } = useI18n()
const { data: groups, error, reload } = useLoaded(fetchGroups)
const typed = ref('')
const added = ref<string[]>([])
const names = computed(() => [
  ...new Set([...added.value, ...(groups.value ?? []).map(({ name }) => name), ...chosen.value]),
])

function add() {
  const wanted = typed.value.trim().replace(/\s+/g, ' ')
  if (!wanted) return
  const known = names.value.find((name) => name.toLowerCase() === wanted.toLowerCase())
  if (!known) added.value.unshift(wanted)
  chosen.value = [...new Set([...chosen.value, known ?? wanted])]
  typed.value = ''
}

function addOnEnter(event: KeyboardEvent) {
  if (event.isComposing) return
  event.preventDefault()
  add()
}

// A name that was typed and not added is meant too. This runs before the form's own handler.
useEventListener(document, 'submit', add, { capture: true })
</script>

<template>
  <LoadState v-if="!groups" :error @retry="reload" />
  <CheckList
    v-else
    v-model="chosen"
    :label="label ?? t('groups.title')"
    :hint
    :options="names.map((name) => ({ value: name, label: name }))"
  >
    <div v-if="!existingOnly" class="row">
      <NInput
        v-model:value="typed"
        :placeholder="t('groups.newName')"
        :input-props="{ 'aria-label': t('groups.newName') }"
        @keydown.enter="addOnEnter"
      />
      <NButton @click="add">{{ t('groups.add') }}</NButton>
    </div>
    <p v-else-if="!names.length" class="muted">{{ t('groups.none') }}</p>
  </CheckList>
</template>
