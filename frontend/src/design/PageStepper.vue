<script setup lang="ts">
import { ChevronLeft, ChevronRight } from '@lucide/vue'
import { watchEffect } from 'vue'
import { useI18n } from 'vue-i18n'

import IconButton from './IconButton.vue'

const props = defineProps<{ total: number; size: number }>()
const offset = defineModel<number>('offset', { required: true })

const { t, n } = useI18n()

// Deleting the last item of the last page leads back to the page before.
watchEffect(() => {
  if (offset.value && offset.value >= props.total)
    offset.value = Math.max(0, Math.ceil(props.total / props.size) - 1) * props.size
})
</script>

<template>
  <div v-if="total > size" class="stepper row">
    <span class="muted small" role="status">{{
      t('common.range', { first: n(offset + 1), last: n(Math.min(offset + size, total)), total: n(total) })
    }}</span>
    <IconButton :icon="ChevronLeft" :label="t('common.previous')" :disabled="offset === 0" @click="offset -= size" />
    <IconButton
      :icon="ChevronRight"
      :label="t('common.next')"
      :disabled="offset + size >= total"
      @click="offset += size"
    />
  </div>
</template>

<style scoped>
.stepper {
  justify-content: end;
}
</style>
