<script setup lang="ts">
import { X } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { ImportReport } from '@/api/types'
import IconButton from '@/design/IconButton.vue'
import { useNameList } from '@/features/people/audience'

const GROUPS = ['knownGroups', 'newGroups'] as const
const COUNTS = ['narrowed', 'dataSources', 'synced', 'withoutFile', 'failed', 'unread'] as const

const { report } = defineProps<{ report: ImportReport }>()
defineEmits<{ close: [] }>()

const { t, n } = useI18n()
const list = useNameList()

const lines = computed(() =>
  [
    report.passages &&
      t(`knowledge.transfer.${report.passagesToEmbed ? 'embedding' : 'kept'}`, { model: report.model }),
    ...GROUPS.map((key) => report[key].length && t(`knowledge.transfer.${key}`, { groups: list(report[key]) })),
    ...COUNTS.map((key) => report[key] && t(`knowledge.transfer.${key}`, { count: n(report[key]) })),
    ...report.renamedSources.map(({ before, name }) => t('knowledge.transfer.renamed', { before, name })),
  ].filter(Boolean),
)
</script>

<template>
  <section class="card" role="status">
    <div class="row">
      <h2 class="grow">{{ t('knowledge.transfer.done', { name: report.name }) }}</h2>
      <IconButton :icon="X" :label="t('common.close')" @click="$emit('close')" />
    </div>
    <ul v-if="lines.length" class="muted">
      <li v-for="line in lines" :key="line">{{ line }}</li>
    </ul>
  </section>
</template>

<style scoped>
section {
  padding: 12px 12px 12px 20px;
  overflow-wrap: anywhere;
}
h2 {
  font-size: inherit;
}
ul {
  margin-block: 4px;
  padding-inline: 18px 8px;
  list-style: disc;
}
</style>
