<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import type { Citation } from '@/api/types'
import SidePanel from '@/design/SidePanel.vue'

/** For a citation that has no document: a tool's result, or what an image holds. */
defineProps<{ citation: Citation; docked: boolean }>()

const { t } = useI18n()
</script>

<template>
  <SidePanel
    :label="t('portal.passage.label')"
    :title="citation.document"
    :subtitle="t('portal.passage.noDocument')"
    :docked="docked"
  >
    <p class="verbatim" dir="auto">{{ citation.quote }}</p>
  </SidePanel>
</template>
