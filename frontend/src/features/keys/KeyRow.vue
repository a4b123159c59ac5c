<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { ApiKey } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'

const { apiKey, revoke, withOwner } = defineProps<{
  apiKey: ApiKey
  revoke: (id: string) => Promise<unknown>
  withOwner?: boolean
}>()

const { t, d } = useI18n()
const confirmDelete = useConfirmedDelete()
const day = (time: string) => ({ date: d(new Date(time), { dateStyle: 'medium' }) })
const hasExpired = computed(() => !!apiKey.expiresAt && Date.parse(apiKey.expiresAt) <= Date.now())
const facts = computed(() =>
  [
    withOwner && apiKey.owner,
    `${apiKey.prefix}…`,
    apiKey.lastUsedAt ? t('keys.lastUsed', day(apiKey.lastUsedAt)) : t('keys.neverUsed'),
    apiKey.expiresAt && !hasExpired.value && t('keys.expires', day(apiKey.expiresAt)),
  ]
    .filter(Boolean)
    .join(' · '),
)

function ask() {
  const { id, name } = apiKey
  confirmDelete(t('keys.revokeTitle'), t('keys.revokeText', { name }), () => revoke(id), t('keys.revoke'))
}
</script>

<template>
  <div class="about">
    <p class="name">{{ apiKey.name }}</p>
    <p class="muted small">{{ facts }}</p>
  </div>
  <div class="scopes row">
    <span v-if="hasExpired" class="tag warning">{{ t('keys.expired') }}</span>
    <span v-for="scope in apiKey.scopes" :key="scope" class="tag">{{ t(`keys.scope.${scope}`) }}</span>
  </div>
  <NButton size="small" :aria-label="t('keys.revokeNamed', { name: apiKey.name })" @click="ask">{{
    t('keys.revoke')
  }}</NButton>
</template>

<style scoped>
.about {
  flex: 1 1 240px;
}
.name {
  font-weight: 500;
}
.scopes {
  flex-wrap: wrap;
  gap: 4px;
}
.n-button {
  margin-inline-start: auto;
}
</style>
