<script setup lang="ts">
import { Ban, CircleCheck, CircleDashed, CircleMinus, CircleX, Hourglass, LoaderCircle, SearchX } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

const ICONS = {
  queued: CircleDashed,
  pending: CircleDashed,
  running: LoaderCircle,
  waiting: Hourglass,
  completed: CircleCheck,
  notFound: SearchX,
  failed: CircleX,
  cancelled: Ban,
  skipped: CircleMinus,
}

defineProps<{ status: keyof typeof ICONS }>()

const { t } = useI18n()
</script>

<template>
  <span class="mark" :class="status">
    <component :is="ICONS[status]" :class="{ spin: status === 'running' }" />{{ t(`planRuns.status.${status}`) }}
  </span>
</template>

<style scoped>
.mark {
  display: inline-flex;
  align-items: center;
  gap: 6px;
  color: var(--muted);
  font-weight: 500;
  white-space: nowrap;
}
.running,
.completed {
  color: var(--accent-strong);
}
.waiting,
.notFound {
  color: var(--warning);
}
.failed {
  color: var(--danger);
}
</style>
