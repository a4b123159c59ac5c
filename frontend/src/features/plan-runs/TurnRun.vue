<script setup lang="ts">
import { Workflow } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Citation } from '@/api/types'
import MessageInput from '@/features/portal/MessageInput.vue'

import CitedOutput from './CitedOutput.vue'
import { useFollowedRun } from './following'
import StatusMark from './StatusMark.vue'

/** A run under the answer that began it, as it stands now. One that the reader cannot open shows nothing. */
const props = defineProps<{ id: string; opened?: Citation }>()
defineEmits<{ open: [citation: Citation] }>()

const { t } = useI18n()
const { followed, reconnecting, refresh } = useFollowedRun(props.id)
const run = computed(() => followed.value?.run)
</script>

<template>
  <section v-if="followed && run" class="stack" :aria-label="t('planRuns.run.named', { name: run.plan.name })">
    <p class="row">
      <Workflow class="muted" />
      <RouterLink class="truncate" :to="{ name: 'plan-run', params: { id } }">{{ run.plan.name }}</RouterLink>
      <StatusMark class="small" role="status" :status="run.status" />
    </p>
    <p v-if="reconnecting" class="warning" role="status">{{ t('planRuns.run.reconnecting') }}</p>
    <MessageInput
      v-for="{ input } in followed.asked"
      :key="input.id"
      :input
      :outcome="run.pending.some((one) => one.id === input.id) ? 'waiting' : undefined"
      @settled="refresh"
    />
    <!-- Folded unless it waited here, since the answer may hold the result already. -->
    <details v-if="run.result" :open="followed.asked.length > 0">
      <summary class="muted">{{ t('planRuns.run.result') }}</summary>
      <div class="stack">
        <CitedOutput
          :text="run.result.text"
          :citations="run.result.citations"
          :table="run.result.table"
          :run-id="id"
          :opened
          @open="$emit('open', $event)"
        />
      </div>
    </details>
  </section>
</template>

<style scoped>
section {
  gap: 12px;
  padding-inline-start: clamp(8px, 2vw, 16px);
  border-inline-start: 2px solid var(--line);
}
summary {
  cursor: pointer;
}
details > div {
  margin-top: 12px;
}
</style>
