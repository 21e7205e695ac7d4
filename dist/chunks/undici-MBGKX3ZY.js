import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c,e as d}from"./chunk-MH7C6PK6.js";import"./chunk-HFHZAMUV.js";d();export{b as Agent,a as ProxyAgent,c as fetch};
