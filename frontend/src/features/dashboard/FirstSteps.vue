<script setup lang="ts">
import { Circle, CircleCheck } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { RouteLocationRaw } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useAttempt, useLoaded } from '@/api/requests'
import type { Checklist, ChecklistChange } from '@/api/types'
import LoadState from '@/design/LoadState.vue'

const PLACES: Record<Checklist['steps'][number]['name'], RouteLocationRaw> = {
  documents: { name: 'knowledge' },
  firstAnswer: { name: 'portal' },
  guestAccess: { name: 'settings', hash: '#portal' },
  users: { name: 'users' },
  chatModel: { name: 'models' },
  dataSource: { name: 'data' },
  branding: { name: 'settings', hash: '#site' },
}

const { t, n } = useI18n()
const attempt = useAttempt()
const { data: checklist, error, reload } = useLoaded(() => unwrap(api.GET('/api/admin/checklist')))
const steps = computed(() => checklist.value?.steps ?? [])
const doneCount = computed(() => steps.value.filter(({ done }) => done).length)

function change(body: ChecklistChange) {
  return attempt(async () => (checklist.value = await unwrap(api.PATCH('/api/admin/checklist', { body }))))
}
</script>

<template>
  <LoadState v-if="error" :error @retry="reload" />
  <button v-else-if="checklist?.dismissed" class="again muted small" @click="change({ dismissed: false })">
    {{ t('dashboard.checklist.show') }}
  </button>
  <section v-else-if="checklist" class="card" :aria-label="t('dashboard.checklist.title')">
    <header class="row">
      <div class="grow">
        <h2>{{ t('dashboard.checklist.title') }}</h2>
        <p class="muted small" role="status">
          {{ t('dashboard.checklist.progress', { done: n(doneCount), total: n(steps.length) }) }}
        </p>
      </div>
      <NButton size="small" quaternary @click="change({ dismissed: true })">{{
        t('dashboard.checklist.hide')
      }}</NButton>
    </header>
    <ol class="plain-list">
      <li v-for="{ name, done, optional } in steps" :key="name" :class="{ done }">
        <component :is="done ? CircleCheck : Circle" />
        <div class="grow">
          <RouterLink :to="PLACES[name]">{{ t(`dashboard.checklist.steps.${name}.title`) }}</RouterLink>
          <span v-if="done" class="visually-hidden">{{ t('dashboard.checklist.done') }}</span>
          <template v-else>
            <span v-if="optional" class="tag muted">{{ t('dashboard.checklist.optional') }}</span>
            <p class="muted small">{{ t(`dashboard.checklist.steps.${name}.text`) }}</p>
            <NButton v-if="name === 'guestAccess'" size="small" @click="change({ guestAccessReviewed: true })">{{
              t('dashboard.checklist.keepGuests')
            }}</NButton>
          </template>
        </div>
      </li>
    </ol>
  </section>
</template>

<style scoped>
section {
  padding: 16px 16px 8px;
}
header {
  align-items: start;
  margin-bottom: 8px;
}
ol {
  columns: 320px 2;
  column-gap: 24px;
}
li {
  display: flex;
  gap: 10px;
  padding-block: 8px;
  break-inside: avoid;
}
li > .lucide {
  margin-top: 3px;
  color: var(--muted);
}
.done > .lucide {
  color: var(--accent);
}
a {
  margin-inline-end: 8px;
  font-weight: 500;
}
.done a {
  color: var(--muted);
  text-decoration: none;
}
li .n-button {
  margin-top: 6px;
}
.again {
  order: 1;
  justify-self: start;
  padding-block: 4px;
  text-decoration: underline;
}
</style>
