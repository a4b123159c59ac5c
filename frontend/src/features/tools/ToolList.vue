<script setup lang="ts">
import { SearchX } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import type { ToolInfo } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import { PAGE_SIZE } from '@/design/listing'
import PageStepper from '@/design/PageStepper.vue'
import SearchField from '@/design/SearchField.vue'

import ToolAccessDialog from './ToolAccessDialog.vue'
import ToolPanel from './ToolPanel.vue'
import ToolRow from './ToolRow.vue'
import { hasSwitches } from './words'

const props = defineProps<{ tools: ToolInfo[] }>()

const { t } = useI18n()
const typed = ref('')
const offset = ref(0)
const openedName = ref<string>()
const changingAll = ref(false)
const opened = computed(() => props.tools.find(({ name }) => name === openedName.value))
const found = computed(() => {
  const words = typed.value.toLowerCase().split(/\s+/)
  return props.tools.filter(({ name, description, source }) =>
    words.every((word) => `${name} ${description} ${source}`.toLowerCase().includes(word)),
  )
})
const changeable = computed(() => found.value.filter(hasSwitches))

watch([typed, () => props.tools.length], () => (offset.value = 0))
</script>

<template>
  <div class="stack">
    <div class="tools row">
      <SearchField v-model="typed" :label="t('tools.search')" />
      <NButton v-if="changeable.length > 1" @click="changingAll = true">{{
        t('tools.access.all', changeable.length)
      }}</NButton>
    </div>
    <ul v-if="found.length" class="card plain-list divided" :aria-label="t('tools.title')">
      <ToolRow
        v-for="tool in found.slice(offset, offset + PAGE_SIZE)"
        :key="tool.name"
        :tool
        @open="openedName = tool.name"
      />
    </ul>
    <div v-else class="card" role="status"><EmptyState :icon="SearchX" :title="t('people.noMatch')" /></div>
    <PageStepper v-model:offset="offset" :total="found.length" :size="PAGE_SIZE" />
    <ToolPanel v-if="opened" :key="opened.name" :tool="opened" @close="openedName = undefined" />
    <ToolAccessDialog v-if="changingAll" :tools="changeable" @close="changingAll = false" />
  </div>
</template>

<style scoped>
.tools {
  flex-wrap: wrap;
  justify-content: space-between;
}
.n-input {
  flex: 0 1 320px;
}
</style>
