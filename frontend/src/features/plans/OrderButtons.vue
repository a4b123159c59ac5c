<script setup lang="ts" generic="Item">
import { ArrowDown, ArrowUp, X } from '@lucide/vue'
import { nextTick } from 'vue'
import { useI18n } from 'vue-i18n'

import IconButton from '@/design/IconButton.vue'

const props = defineProps<{ index: number; name: string }>()
const items = defineModel<Item[]>({ required: true })

const { t } = useI18n()

async function move(by: number, { currentTarget }: Event) {
  items.value.splice(props.index + by, 0, ...items.value.splice(props.index, 1))
  await nextTick()
  // An element loses the focus when it is moved, and a disabled one cannot take it back.
  const pressed = currentTarget as HTMLButtonElement
  const focused = pressed.disabled ? pressed.parentElement!.querySelector<HTMLElement>(':enabled') : pressed
  focused?.focus()
}
</script>

<template>
  <div class="order row">
    <IconButton :icon="ArrowUp" :label="t('plans.moveUp', { name })" :disabled="!index" @click="move(-1, $event)" />
    <IconButton
      :icon="ArrowDown"
      :label="t('plans.moveDown', { name })"
      :disabled="index === items.length - 1"
      @click="move(1, $event)"
    />
    <IconButton :icon="X" :label="t('forms.remove', { name })" @click="items = items.filter((_, at) => at !== index)" />
  </div>
</template>

<style scoped>
.order {
  gap: 0;
}
</style>
