<script setup lang="ts">
import { NSwitch } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { useAttempt } from '@/api/requests'
import type { ToolInfo } from '@/api/types'

import { useToolbox } from './toolbox'
import { RISK_COLOURS, useToolWords } from './words'

const props = defineProps<{ tool: ToolInfo }>()
defineEmits<{ open: [] }>()

const { t } = useI18n()
const attempt = useAttempt()
const toolbox = useToolbox()
const words = useToolWords()
const switching = ref(false)
const facts = computed(() =>
  [words.origin(props.tool), words.audience(props.tool), t('tools.calls', props.tool.usage.calls ?? 0)].join(' · '),
)

async function turn(enabled: boolean) {
  switching.value = true
  await attempt(() => toolbox.change([props.tool.name], { enabled }))
  switching.value = false
}
</script>

<template>
  <li class="row">
    <div class="about">
      <button class="name" @click="$emit('open')">{{ tool.name }}</button>
      <p class="truncate" dir="auto">{{ tool.description }}</p>
      <p class="muted small">{{ facts }}</p>
    </div>
    <div class="tags row">
      <span v-if="tool.review" class="tag warning">{{ t(`tools.review.${tool.review}`) }}</span>
      <span v-if="tool.usage.errors" class="tag danger">{{ t('tools.errors', tool.usage.errors) }}</span>
      <span v-if="tool.exposed && tool.risk === 'low'" class="tag">{{ t('tools.exposed') }}</span>
      <span class="tag" :class="RISK_COLOURS[tool.risk]">{{ t(`tools.risk.${tool.risk}`) }}</span>
    </div>
    <div class="switch muted small">
      <template v-if="tool.origin === 'built-in'">{{ t('tools.alwaysOn') }}</template>
      <template v-else-if="tool.origin === 'plan'">{{ t('tools.published') }}</template>
      <NSwitch
        v-else
        :value="tool.enabled"
        :loading="switching"
        :aria-label="t('tools.switch', { name: tool.name })"
        @update:value="turn"
      />
    </div>
  </li>
</template>

<style scoped>
li {
  position: relative;
  flex-wrap: wrap;
  gap: 6px 14px;
  padding: 12px 16px;
  overflow-wrap: anywhere;
}
.about {
  flex: 1 1 260px;
  min-width: 0;
}
.name {
  font-family: var(--font-code);
  font-weight: 600;
}
.name::after {
  position: absolute;
  inset: 0;
  content: '';
}
.name:hover {
  color: var(--accent);
}
.tags {
  flex-wrap: wrap;
  gap: 4px;
}
.switch {
  position: relative;
  min-width: 60px;
  margin-inline-start: auto;
  text-align: end;
}
</style>
