<script setup lang="ts">
import { LoaderCircle, X } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import type { Attachment } from './attachments'

defineProps<{ images: Attachment[]; preparing: boolean }>()
defineEmits<{ remove: [image: Attachment] }>()

const { t } = useI18n()
</script>

<template>
  <ul v-if="images.length || preparing" class="plain-list row" :aria-label="t('portal.images.attached')">
    <li v-for="(image, index) in images" :key="index">
      <img :src="image.url" :alt="image.name" />
      <button
        type="button"
        :aria-label="t('portal.images.remove', { name: image.name })"
        @click="$emit('remove', image)"
      >
        <X />
      </button>
    </li>
    <li v-if="preparing" class="muted" :aria-label="t('common.loading')"><LoaderCircle class="spin" /></li>
  </ul>
</template>

<style scoped>
ul {
  flex-wrap: wrap;
  gap: 12px;
  padding: 16px 18px 0;
}
li {
  position: relative;
  display: grid;
  place-items: center;
  width: 62px;
  height: 62px;
  border: 1px solid var(--line);
  border-radius: 10px;
}
img {
  width: 60px;
  height: 60px;
  border-radius: 9px;
  object-fit: cover;
}
button {
  position: absolute;
  inset-block-start: -8px;
  inset-inline-end: -8px;
  display: grid;
  place-items: center;
  width: 24px;
  height: 24px;
  border: 2px solid var(--surface);
  border-radius: 50%;
  background: var(--text);
  color: var(--page);
}
button .lucide {
  width: 12px;
  height: 12px;
}
</style>
