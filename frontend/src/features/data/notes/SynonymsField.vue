<script setup lang="ts">
import { ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import TextField from '@/design/TextField.vue'

const synonyms = defineModel<string[]>({ required: true })

const { t } = useI18n()
const typed = ref(synonyms.value.join(', '))

watch(
  typed,
  (text) =>
    (synonyms.value = text
      .split(/[,;，、]/)
      .map((word) => word.trim())
      .filter(Boolean)),
)
</script>

<template>
  <TextField v-model="typed" optional :label="t('data.notes.synonyms')" :hint="t('data.notes.synonymsHint')" />
</template>
