<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import type { Citation } from '@/api/types'
import SidePanel from '@/design/SidePanel.vue'
import SqlText from '@/features/results/SqlText.vue'

import { isQuery } from './message'

/** For a citation that has no document: a query, a tool's result, or what an image holds. */
defineProps<{ citation: Citation; docked: boolean }>()

const { t } = useI18n()
</script>

<template>
  <SidePanel
    :label="t(isQuery(citation) ? 'portal.citation.query' : 'portal.passage.label')"
    :title="citation.document"
    :subtitle="t(isQuery(citation) ? 'portal.passage.query' : 'portal.passage.noDocument')"
    :docked="docked"
  >
    <SqlText v-if="isQuery(citation)" class="card" :sql="citation.quote" />
    <p v-else class="verbatim" dir="auto">{{ citation.quote }}</p>
  </SidePanel>
</template>
