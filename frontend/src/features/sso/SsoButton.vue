<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import ProblemNote from '@/design/ProblemNote.vue'

const CAUSES = ['off', 'expired', 'denied', 'refused', 'unreachable', 'invalid', 'deactivated', 'busy']

const { t } = useI18n()
const route = useRoute()
const { data: offer } = useLoaded(() => unwrap(api.GET('/api/auth/oidc')))
const cause = computed(() => CAUSES.find((each) => each === route.query.sso))
const query = computed(() => new URLSearchParams({ next: String(route.query.next ?? '/') }))
</script>

<template>
  <ProblemNote :text="cause && t(`sso.failure.${cause}`)" />
  <NButton v-if="offer?.startUrl" tag="a" size="large" :href="`${offer.startUrl}?${query}`">
    {{ offer.label ? t('sso.signInWith', { provider: offer.label }) : t('sso.signIn') }}
  </NButton>
</template>

<style scoped>
a {
  height: auto;
  min-height: var(--n-height);
  padding-block: 8px;
  white-space: normal;
  text-decoration: none;
}
</style>
