<script setup lang="ts">
import { ChevronDown } from '@lucide/vue'
import { computed } from 'vue'

import type { Citation } from '@/api/types'

import { useWidget } from '../state'

const { citation } = defineProps<{ citation: Citation; opened: boolean }>()
defineEmits<{ toggle: [] }>()

const { t } = useWidget()
const place = computed(() => {
  const { heading, page, location } = citation
  const { part, slide, sheet } = location
  const leaf = slide ? t('slide', { slide }) : page && t('page', { page })
  return [part, heading.join(' › ') || sheet, leaf].filter(Boolean).join(' · ')
})
</script>

<template>
  <div class="source" :class="{ opened }">
    <button :aria-expanded="opened" @click="$emit('toggle')">
      <span class="marker">{{ citation.number }}</span>
      <span class="about">
        <span class="document">{{ citation.document }}</span>
        <span v-if="place" class="muted">{{ place }}</span>
      </span>
      <ChevronDown />
    </button>
    <template v-if="opened">
      <blockquote dir="auto">{{ citation.quote }}</blockquote>
      <p v-if="citation.source && citation.source !== 'current'" class="line warning">{{ t(citation.source) }}</p>
    </template>
  </div>
</template>
