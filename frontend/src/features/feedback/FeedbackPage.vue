<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute } from 'vue-router'

import PageFrame from '@/design/PageFrame.vue'

import GapInbox from './GapInbox.vue'
import RatingLog from './RatingLog.vue'
import WrittenAnswers from './WrittenAnswers.vue'

const TABS = [
  { name: 'gaps', component: GapInbox },
  { name: 'ratings', component: RatingLog },
  { name: 'answers', component: WrittenAnswers },
] as const

const { t } = useI18n()
const route = useRoute()
const tab = computed(() => TABS.find(({ name }) => name === route.query.tab) ?? TABS[0])
</script>

<template>
  <PageFrame :title="t('feedback.title')" :lead="t('feedback.lead')">
    <nav class="tabs" :aria-label="t('feedback.title')">
      <button
        v-for="{ name } in TABS"
        :key="name"
        :aria-current="name === tab.name"
        @click="$router.push({ query: { tab: name } })"
      >
        {{ t(`feedback.${name}.title`) }}
      </button>
    </nav>
    <component :is="tab.component" />
  </PageFrame>
</template>
