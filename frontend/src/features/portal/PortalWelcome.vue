<script setup lang="ts">
import { ArrowUpRight, FilePlus2 } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import type { Portal } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import SiteMark from '@/design/SiteMark.vue'

defineProps<{ portal: Portal }>()
defineEmits<{ ask: [question: string] }>()

const { t, n } = useI18n()
</script>

<template>
  <div class="welcome">
    <SiteMark :height="44" />
    <h1>{{ t('portal.welcome.title') }}</h1>
    <template v-if="portal.documentCount || portal.dataSources.length">
      <p v-if="portal.dataSources.length" class="lead muted">
        {{ t('portal.welcome.leadWithData', { count: n(portal.documentCount) }, portal.documentCount) }}
      </p>
      <p v-else class="lead muted">
        {{ t('portal.welcome.lead', { count: n(portal.documentCount) }, portal.documentCount) }}
      </p>
      <ul
        v-if="portal.suggestedQuestions.length"
        class="suggestions plain-list"
        :aria-label="t('portal.welcome.suggestions')"
      >
        <li v-for="question in portal.suggestedQuestions" :key="question">
          <button class="card row" @click="$emit('ask', question)">
            <span class="grow">{{ question }}</span>
            <ArrowUpRight class="muted" />
          </button>
        </li>
      </ul>
    </template>
    <div v-else class="nothing card">
      <EmptyState
        v-if="portal.user?.role === 'member'"
        :icon="FilePlus2"
        :title="t('portal.welcome.empty')"
        :text="t('portal.welcome.emptyMember')"
      />
      <EmptyState
        v-else
        :icon="FilePlus2"
        :title="t('portal.welcome.empty')"
        :text="t(portal.user ? 'portal.welcome.emptyAdmin' : 'portal.welcome.emptyGuest')"
      >
        <NButton type="primary" @click="$router.push({ name: 'knowledge' })">{{
          t(portal.user ? 'portal.welcome.add' : 'portal.welcome.signInToAdd')
        }}</NButton>
      </EmptyState>
    </div>
  </div>
</template>

<style scoped>
.welcome {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  justify-items: center;
  gap: 12px;
  margin-block: auto;
  text-align: center;
}
h1 {
  margin-top: 8px;
  font-size: clamp(var(--text-xl), 6vw, var(--text-2xl));
  letter-spacing: -0.03em;
}
.lead {
  max-width: 480px;
  font-size: var(--text-md);
  text-wrap: balance;
}
.suggestions {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr));
  gap: 10px;
  width: 100%;
  margin-top: 24px;
}
.suggestions button {
  width: 100%;
  height: 100%;
  padding: 14px 16px;
}
.nothing {
  width: 100%;
  margin-top: 24px;
}
</style>
