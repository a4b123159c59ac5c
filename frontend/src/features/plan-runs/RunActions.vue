<script setup lang="ts">
import { CircleStop, Play, RotateCw, Trash2 } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import type { PlanRun } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import IconButton from '@/design/IconButton.vue'

import { isOpen } from './record'

const props = defineProps<{ run: PlanRun }>()
const emit = defineEmits<{ changed: [] }>()

const { t } = useI18n()
const router = useRouter()
const attempt = useAttempt()
const confirmDelete = useConfirmedDelete()
const busy = ref(false)
const request = () => ({ params: { path: { id: props.run.id } } })

async function order(what: 'cancel' | 'retry') {
  if (busy.value) return
  busy.value = true
  await attempt(() => unwrap(api.POST(`/api/plans/runs/{id}/${what}`, request())))
  busy.value = false
  emit('changed')
}

function runAgain() {
  void router.push({ name: 'start-plan', params: { id: props.run.plan.id }, query: { from: props.run.id } })
}

function remove() {
  confirmDelete(t('planRuns.run.deleteTitle'), t('planRuns.run.deleteText'), async () => {
    await unwrap(api.DELETE('/api/plans/runs/{id}', request()))
    await router.replace({ name: 'runnable-plans', query: { show: 'history' } })
  })
}
</script>

<template>
  <div class="actions row">
    <NButton v-if="isOpen(run)" :loading="busy" @click="order('cancel')"
      ><template #icon><CircleStop /></template>{{ t('planRuns.run.cancel') }}</NButton
    >
    <template v-else>
      <NButton v-if="run.status !== 'completed'" type="primary" :loading="busy" @click="order('retry')"
        ><template #icon><RotateCw /></template>{{ t('planRuns.run.retry') }}</NButton
      >
      <NButton @click="runAgain"
        ><template #icon><Play /></template>{{ t('planRuns.run.again') }}</NButton
      >
      <IconButton :icon="Trash2" :label="t('planRuns.run.delete')" @click="remove" />
    </template>
  </div>
</template>

<style scoped>
.actions {
  flex-wrap: wrap;
}
</style>
