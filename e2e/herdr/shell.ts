export const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`
