<script setup lang="ts">
import { CornerDownRight } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import type { Choice } from '@/api/types'

defineProps<{ choices: Choice[]; disabled: boolean }>()
defineEmits<{ choose: [choice: Choice] }>()

const { t } = useI18n()
</script>

<template>
  <div class="choices row" role="group" :aria-label="t('portal.message.choices')">
    <button
      v-for="(choice, index) in choices"
      :key="index"
      class="card row"
      :title="choice.question"
      :disabled="disabled"
      @click="$emit('choose', choice)"
    >
      <CornerDownRight class="muted" /><span class="grow" dir="auto">{{ choice.label }}</span>
    </button>
  </div>
</template>

<style scoped>
.choices {
  flex-wrap: wrap;
}
button {
  max-width: 100%;
  padding: 8px 14px;
}
button:disabled {
  opacity: 0.6;
  cursor: default;
}
</style>
