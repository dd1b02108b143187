/**
 * Columns and tables on an NVIDIA GPU or the CPU.
 *
 * <p>Close what a method returns, except what {@link colonnade.Table#column} and {@link
 * colonnade.ColumnVector#child} lend. Objects are immutable. They may be used from many threads,
 * and closed in any order.
 */
package colonnade;
