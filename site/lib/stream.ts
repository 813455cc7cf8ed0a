/** Astro sends each piece of an async iterable as it arrives. */
export async function* streamEach<Item>(items: AsyncIterable<Item>, render: (item: Item) => unknown): AsyncGenerator {
  for await (const item of items) yield render(item);
}
