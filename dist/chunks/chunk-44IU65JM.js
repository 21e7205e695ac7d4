import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function l(t,e){return{type:"line",lead:e,text:t}}function o(t,e,n){return n.length===0?[]:[{type:"table",align:t,rows:[e,...n]}]}function i(t){return t.length===0?[]:[{type:"list",items:t}]}function g(t,e){return e.length===0?[]:[{type:"fold",summary:t,blocks:e}]}function r(t){return t.replace(/\r\n?|[\u2028\u2029]/g,`
`).replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu,"")}function s(t){return r(t).replace(/\s+/g," ")}export{l as a,o as b,i as c,g as d,r as e,s as f};
