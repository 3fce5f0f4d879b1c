// Everything that the page says, and how it writes numbers and dates.

const fa = {
  name: "پرسا", otherLanguage: "English", askTab: "پرسش", timelineTab: "خط زمان", statusTab: "بایگانی",
  submit: "بپرس", placeholder: "از بایگانی خبرها بپرسید…", filters: "تاریخ و منبع",
  from: "از تاریخ (خورشیدی)", to: "تا تاریخ", source: "منبع",
  askIntro: "پاسخ، با سند و تاریخ", askHint: "پرسا پاسخ را از متن خبرها نقل می‌کند، و اگر مطمئن نباشد می‌گوید.",
  timelineIntro: "یک پرسش، در گذر زمان", timelineHint: "رقمی یا نامی را بپرسید که با زمان عوض می‌شود.",
  waiting: "در حال خواندن خبرها…",
  score: "امتیاز", verySure: "بسیار مطمئن", sure: "نسبتاً مطمئن",
  noAnswer: "پاسخ مطمئنی در بایگانی نیست", noAnswerHint: "نزدیک‌ترین بندها در پی می‌آید؛ ممکن است دربارهٔ چیز دیگری باشند.",
  notCovered: "بایگانی خبری از آن زمان ندارد",
  yes_or_no: "پرسا «بله» یا «نه» نمی‌گوید", across_articles: "پرسا خبرها را نمی‌شمارد و فهرست نمی‌کند",
  judgeYourself: "بندهای زیر به پرسش مربوط‌اند؛ داوری با شماست.",
  nothing: "هیچ خبری با این واژه‌ها پیدا نشد", nothingHint: "واژه‌های دیگری بیازمایید، یا تاریخ و منبع را بردارید.",
  evidence: "سند", agreeing: "منابع هم‌نظر", conflicting: "منابعی که چیز دیگری می‌گویند", disagree: "منابع اختلاف دارند",
  nearest: "نزدیک‌ترین بندها", others: "پاسخ‌های کم‌احتمال‌تر",
  sources: (count) => `${number(count)} منبع`, moreEvidence: (count) => `${number(count)} سند دیگر`,
  timeTaken: (phrase, meant) => `«${phrase}» یعنی ${meant}`, latest: "تازه‌ترین خبر",
  undatedLeftOut: (count) => `${number(count)} خبر بی‌تاریخ کنار گذاشته شد`,
  partial: "بخشی از بایگانی در دسترس نبود؛ نتیجه ناقص است.",
  reported: (when) => `خبرِ ${when}`,
  undated: "بی‌تاریخ", untitled: "بی‌عنوان", copy: "بازنشر", original: "در سایت منبع", close: "بستن",
  revised: (count) => `${number(count)} نسخهٔ پیشین دارد`,
  copyLink: "رونوشت پیوند", copied: "رونوشت شد",
  download: "دریافت CSV", date: "تاریخ", answer: "پاسخ", confidence: "اطمینان",
  noPoints: "برای هیچ دوره‌ای پاسخ مطمئن نیست", noPointsHint: "پرسش را دقیق‌تر بنویسید. خبرهای بی‌تاریخ به کار نمی‌آیند.",
  capped: "همهٔ دوره‌ها خوانده نشد؛ بازه را کوتاه‌تر کنید.",
  articles: "خبر", passages: "بند", publishers: "منبع", bySource: "به تفکیک منبع", byMonth: "به تفکیک ماه", month: "ماه",
  unknown: "نامعلوم", allSources: "همهٔ منابع",
  crawls: "آخرین گردآوری هر سایت", site: "سایت", outcome: "نتیجه", noCrawls: "هنوز سایتی گردآوری نشده است.",
  crawled: ({ new: added, updated, failed }) => `${number(added)} تازه، ${number(updated)} به‌روز، ${number(failed)} ناموفق`,
  empty_archive: "بایگانی خالی است", emptyHint: "با یکی از این فرمان‌ها خبر بیفزایید:",
  service_unavailable: "سرور شلوغ است", unauthorized: "کلید دسترسی لازم است", bad_request: "پرسش یا تاریخ درست نیست",
  badDate: "تاریخ را از سال آغاز کنید، مانند ۱۳۹۹/۰۴/۲۳ یا ۱۳۹۹/۰۴.",
  offline: "سرور در دسترس نیست", failed: "خطایی پیش آمد", retry: "دوباره بکوش",
};

const en = {
  name: "porsa", otherLanguage: "فارسی", askTab: "Ask", timelineTab: "Timeline", statusTab: "Archive",
  submit: "Ask", placeholder: "Ask the archive, in Persian", filters: "Date and source",
  from: "From (Jalali or Gregorian)", to: "To", source: "Source",
  askIntro: "Answers, with dated evidence", askHint: "porsa quotes its answer from the news, and says so when it is not sure.",
  timelineIntro: "One question, over time", timelineHint: "Ask for a figure or a name that changes.",
  waiting: "Reading the news…",
  score: "score", verySure: "Very sure", sure: "Fairly sure",
  noAnswer: "The archive has no sure answer", noAnswerHint: "The nearest passages follow; they may be about something else.",
  notCovered: "Nothing in the archive covers that time",
  yes_or_no: "porsa does not say yes or no", across_articles: "porsa does not count or list across articles",
  judgeYourself: "These passages bear on the question; you be the judge.",
  nothing: "No article has these words", nothingHint: "Try other words, or clear the date and source.",
  evidence: "Evidence", agreeing: "Sources that agree", conflicting: "Sources that say otherwise", disagree: "Sources disagree",
  nearest: "The nearest passages", others: "Less likely answers",
  sources: (count) => `${number(count)} source${count === 1 ? "" : "s"}`, moreEvidence: (count) => `${number(count)} more`,
  timeTaken: (phrase, meant) => `“\u2068${phrase}\u2069” is taken as \u2068${meant}\u2069`, latest: "the latest",
  undatedLeftOut: (count) => `${number(count)} undated articles were left out`,
  partial: "Part of the archive could not be searched, so this result is partial.",
  reported: (when) => `reported ${when}`,
  undated: "undated", untitled: "Untitled", copy: "a copy", original: "At the source", close: "Close",
  revised: (count) => `${number(count)} earlier revision${count === 1 ? "" : "s"}`,
  copyLink: "Copy link", copied: "Copied",
  download: "Download CSV", date: "Date", answer: "Answer", confidence: "Confidence",
  noPoints: "No period has a sure answer", noPointsHint: "Make the question more exact. Undated articles are not used.",
  capped: "Not every period was read; narrow the range.",
  articles: "Articles", passages: "Passages", publishers: "Sources", bySource: "By source", byMonth: "By month", month: "Month",
  unknown: "unknown", allSources: "All sources",
  crawls: "Each site’s last crawl", site: "Site", outcome: "Outcome", noCrawls: "No site has been crawled yet.",
  crawled: ({ new: added, updated, failed }) => `${number(added)} new, ${number(updated)} updated, ${number(failed)} failed`,
  empty_archive: "The archive is empty", emptyHint: "Add articles with one of these commands:",
  service_unavailable: "The server is busy", unauthorized: "An API key is needed", bad_request: "The question or a date is wrong",
  badDate: "Write the year first, as in 1399/04/23 or 2020-07.",
  offline: "The server cannot be reached", failed: "Something went wrong", retry: "Try again",
};

const language = () => document.documentElement.lang;

export const words = new Proxy({}, { get: (_, key) => (language() === "en" ? en : fa)[key] });

export const number = (value, options) => new Intl.NumberFormat(language(), options).format(value);

/** Rounded down, so that it never says 100%. */
const percent = (share) => number(Math.min(Math.floor(share * 100), 99) / 100, { style: "percent" });

/** A model that is not calibrated has only a score. */
export const sureness = ({ confidence, score }) =>
  confidence === null ? `${words.score} ${number(score, { maximumFractionDigits: 2 })}` : percent(confidence);

/** A date of the API in the Jalali calendar, as precise as it came. */
export function date(text) {
  if (!text) return words.undated;
  const [year, month, day] = text.split("-");
  const isJalali = year < "1700";
  if (!month) return number(year, { useGrouping: false });
  // The middle of a Jalali month always falls on the 5th of a Gregorian one.
  const moment = day ? new Date(text) : new Date(Date.UTC(+year + (isJalali ? 621 : 0), +month + (isJalali ? 2 : -1), 5));
  const calendar = day || isJalali ? "persian" : "gregory";
  const style = { calendar, timeZone: "Asia/Tehran", year: "numeric", month: "long", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const parts = Object.fromEntries(new Intl.DateTimeFormat(language(), style).formatToParts(moment).map(({ type, value }) => [type, value]));
  const clock = text.includes("T") ? `${language() === "fa" ? "،" : ","} ${parts.hour}:${parts.minute}` : "";
  return `${day ? `${parts.day} ` : ""}${parts.month} ${parts.year}${clock}`;
}
