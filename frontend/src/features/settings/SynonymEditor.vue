<script setup lang="ts">
import { ArrowRight, Plus, X } from '@lucide/vue'
import { NButton, NInput } from 'naive-ui'
import { nextTick, ref, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import IconButton from '@/design/IconButton.vue'
import PageStepper from '@/design/PageStepper.vue'

import type { SynonymRow } from './draft'

const PAGE_SIZE = 20

const rows = defineModel<SynonymRow[]>({ required: true })

const { t } = useI18n()
const offset = ref(0)
const list = useTemplateRef('list')

async function add() {
  offset.value = Math.floor(rows.value.length / PAGE_SIZE) * PAGE_SIZE
  rows.value = [...rows.value, { phrase: '', meanings: '' }]
  await nextTick()
  list.value?.lastElementChild?.querySelector('input')?.focus()
}
</script>

<template>
  <ul v-if="rows.length" ref="list" class="plain-list stack">
    <li v-for="(row, index) in rows.slice(offset, offset + PAGE_SIZE)" :key="index">
      <NInput
        v-model:value="row.phrase"
        :placeholder="t('settings.synonyms.phrase')"
        :input-props="{ 'aria-label': t('settings.synonyms.phrase') }"
      />
      <ArrowRight class="muted" />
      <NInput
        v-model:value="row.meanings"
        :placeholder="t('settings.synonyms.meanings')"
        :input-props="{ 'aria-label': t('settings.synonyms.meanings') }"
      />
      <IconButton
        :icon="X"
        :label="t('settings.synonyms.remove', { phrase: row.phrase })"
        @click="rows = rows.filter((other) => other !== row)"
      />
    </li>
  </ul>
  <div class="tools row">
    <NButton @click="add"
      ><template #icon><Plus /></template>{{ t('settings.synonyms.add') }}</NButton
    >
    <PageStepper v-model:offset="offset" :total="rows.length" :size="PAGE_SIZE" />
  </div>
</template>

<style scoped>
ul {
  gap: 8px;
}
li {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto minmax(0, 2fr) auto;
  align-items: center;
  gap: 8px;
}
.tools {
  justify-content: space-between;
}
@media (max-width: 600px) {
  ul {
    gap: 20px;
  }
  li {
    grid-template-columns: minmax(0, 1fr) auto;
  }
  li > .lucide {
    justify-self: center;
  }
}
</style>
