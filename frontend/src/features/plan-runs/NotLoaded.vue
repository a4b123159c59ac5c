<script setup lang="ts">
import { SearchX } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { hasStatus } from '@/api/client'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'
import { useSession } from '@/features/account/session'

import BackLink from './BackLink.vue'

/** The page of a plan or a run, until that has come or when it cannot. */
defineProps<{ what: 'start' | 'run'; error: unknown }>()
defineEmits<{ retry: [] }>()

const { t } = useI18n()
const session = useSession()
</script>

<template>
  <PageFrame :title="t('planRuns.title')" lead="">
    <template #before><BackLink :list="what === 'run' ? 'history' : 'plans'" /></template>
    <EmptyState
      v-if="hasStatus(error, 404)"
      :icon="SearchX"
      :title="t(`planRuns.${what}.missing`)"
      :text="t(`planRuns.${what}.missingText`)"
    >
      <RouterLink v-if="!session.user" :to="{ name: 'sign-in', query: { next: $route.fullPath } }">{{
        t('account.signIn')
      }}</RouterLink>
    </EmptyState>
    <LoadState v-else :error @retry="$emit('retry')" />
  </PageFrame>
</template>
