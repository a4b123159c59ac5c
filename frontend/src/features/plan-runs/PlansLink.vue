<script setup lang="ts">
import { Play } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import { useSession } from '@/features/account/session'

const { t } = useI18n()
const session = useSession()
// Most sites have no public plan, and a guest should not be led to an empty page.
const { data: offered } = useLoaded(
  async () => !!session.user || (await unwrap(api.GET('/api/plans', { params: { query: { limit: 1 } } }))).total > 0,
)
</script>

<template>
  <RouterLink v-if="session.user || offered" class="nav-link" :to="{ name: 'runnable-plans' }"
    ><Play />{{ t('planRuns.title') }}</RouterLink
  >
</template>
