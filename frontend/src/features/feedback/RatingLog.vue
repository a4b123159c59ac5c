<script setup lang="ts">
import { ThumbsDown, ThumbsUp } from '@lucide/vue'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import SelectField from '@/design/SelectField.vue'
import LogList from '@/features/logs/LogList.vue'

const PATH = '/api/admin/feedback/ratings'
const PARTS = ['question', 'answer', 'sources', 'comment'] as const

const { t } = useI18n()
const filter = ref({ text: '', from: '', to: '', thumb: '' })
const load = (query: object) => unwrap(api.GET(PATH, { params: { query } }))
</script>

<template>
  <LogList v-model="filter" texts="feedback.ratings" :path="PATH" :load>
    <template #filters>
      <SelectField
        v-model="filter.thumb"
        :label="t('feedback.ratings.thumb')"
        :options="[
          { value: '', label: t('logs.filter.any') },
          ...['up', 'down'].map((value) => ({ value, label: t(`feedback.thumbs.${value}`) })),
        ]"
        optional
      />
    </template>
    <template #summary="{ entry }">
      <span class="question row">
        <component
          :is="entry.thumb === 'up' ? ThumbsUp : ThumbsDown"
          :class="entry.thumb === 'up' ? 'up' : 'danger'"
          role="img"
          :aria-label="t(`feedback.thumbs.${entry.thumb}`)"
        />
        <span class="truncate" dir="auto">{{ entry.question }}</span>
      </span>
      <span class="who muted small truncate">{{
        [entry.actor === '(guest)' ? t('logs.actors.guest') : entry.actor, entry.comment].filter(Boolean).join(' · ')
      }}</span>
    </template>
    <template #details="{ entry }">
      <div v-for="part in PARTS.filter((each) => entry[each])" :key="part">
        <p class="eyebrow">{{ t(`feedback.ratings.${part}`) }}</p>
        <p class="verbatim" dir="auto">{{ entry[part] }}</p>
      </div>
    </template>
  </LogList>
</template>

<style scoped>
.question {
  font-weight: 500;
}
.up {
  color: var(--accent);
}
.who {
  display: block;
}
</style>
