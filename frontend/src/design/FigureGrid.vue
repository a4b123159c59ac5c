<script setup lang="ts">
defineProps<{ cards: { name: string; value: string; note: string }[] }>()
</script>

<template>
  <dl>
    <div v-for="{ name, value, note } in cards" :key="name" class="card">
      <dt class="eyebrow">{{ name }}</dt>
      <dd class="value">{{ value }}</dd>
      <dd class="muted small">{{ note }}</dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: repeat(4, minmax(0, 1fr));
  gap: 12px;
}
dl,
dd {
  margin: 0;
}
.card {
  padding: 16px;
}
.value {
  font-size: clamp(var(--text-xl), 2.6vw, var(--text-2xl));
  font-weight: 600;
  letter-spacing: -0.03em;
}
@media (max-width: 700px) {
  dl {
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }
}
</style>
