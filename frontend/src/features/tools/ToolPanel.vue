<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { ToolInfo } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import ExactText from '@/design/ExactText.vue'
import SidePanel from '@/design/SidePanel.vue'

import DefinitionDialog from './DefinitionDialog.vue'
import ToolAccessDialog from './ToolAccessDialog.vue'
import { useToolbox } from './toolbox'
import ToolTrial from './ToolTrial.vue'
import { hasSwitches, useToolWords } from './words'

const props = defineProps<{ tool: ToolInfo }>()
defineEmits<{ close: [] }>()

const { t, d, n } = useI18n()
const toolbox = useToolbox()
const words = useToolWords()
const confirmDelete = useConfirmedDelete()
const editing = ref<'access' | 'definition'>()
const when = (time: string) => d(new Date(time), { dateStyle: 'medium', timeStyle: 'short' })
const facts = computed(() => {
  const { request, risk, exposed, origin, usage } = props.tool
  const all = {
    request,
    risk: `${t(`tools.risk.${risk}`)} · ${t(`tools.risk.${risk}Text`)}`,
    audience: words.audience(props.tool),
    exposed: origin !== 'built-in' && t(`forms.${exposed && risk === 'low'}`),
    usage: `${t('tools.calls', usage.calls ?? 0)} · ${t('tools.errors', usage.errors ?? 0)}`,
    duration: typeof usage.meanMs === 'number' && n(usage.meanMs, { style: 'unit', unit: 'millisecond' }),
    lastCall: usage.lastCalledAt && when(usage.lastCalledAt),
  }
  return Object.entries(all).filter(([, value]) => value)
})

function askToDelete() {
  const { name } = props.tool
  confirmDelete(t('tools.deleteTitle'), t('tools.deleteText', { name }), () => toolbox.removeTool(props.tool))
}
</script>

<template>
  <SidePanel :label="tool.name" :title="tool.name" :subtitle="words.origin(tool)" @close="$emit('close')">
    <p v-if="tool.review" class="warning">{{ t(`tools.review.${tool.review}Text`) }}</p>
    <p class="verbatim" dir="auto">{{ tool.description }}</p>
    <dl>
      <template v-for="[name, value] in facts" :key="name">
        <dt class="muted">{{ t(`tools.facts.${name}`) }}</dt>
        <dd>{{ value }}</dd>
      </template>
    </dl>
    <p v-if="tool.planId">
      <RouterLink :to="{ name: 'plans', query: { plan: tool.planId } }">{{ t('tools.openPlan') }}</RouterLink>
    </p>
    <div v-if="hasSwitches(tool)" class="actions row">
      <NButton @click="editing = 'access'">{{ t('tools.access.change') }}</NButton>
      <NButton v-if="tool.definition" @click="editing = 'definition'">{{ t('tools.definition.edit') }}</NButton>
      <NButton v-if="tool.origin === 'http'" @click="askToDelete">{{ t('common.delete') }}</NButton>
    </div>
    <ExactText
      v-if="tool.usage.lastError && tool.usage.lastErrorAt"
      :label="t('tools.lastError', { time: when(tool.usage.lastErrorAt) })"
      :text="tool.usage.lastError"
    />
    <details :open="!!tool.review">
      <summary>{{ t('tools.showSchema') }}</summary>
      <ExactText :label="t('tools.schema')" :text="JSON.stringify(tool.parameters)" />
    </details>
    <ToolTrial :key="JSON.stringify(tool.parameters)" :tool />
    <ToolAccessDialog v-if="editing === 'access'" :tools="[tool]" @close="editing = undefined" />
    <DefinitionDialog
      v-if="editing === 'definition'"
      :service-id="tool.serviceId!"
      :tool
      @close="editing = undefined"
    />
  </SidePanel>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: fit-content(40%) minmax(0, 1fr);
  gap: 6px 20px;
}
dl,
dd {
  margin: 0;
}
.actions {
  flex-wrap: wrap;
}
summary {
  cursor: pointer;
}
details[open] summary {
  margin-bottom: 8px;
}
</style>
