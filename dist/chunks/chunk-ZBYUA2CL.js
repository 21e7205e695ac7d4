import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{f as r}from"./chunk-2OAOEY52.js";var i={contains:(t,n)=>t.includes(n),equals:(t,n)=>t===n,starts:(t,n)=>t.startsWith(n),ends:(t,n)=>t.endsWith(n)};function g(t,n,e=s=>s){return s=>i[t](e(s),e(n))}function p(t,n){return e=>r(t,e,n)!==null}export{g as a,p as b};
