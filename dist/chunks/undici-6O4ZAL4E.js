import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c,e as d}from"./chunk-HUVWNYYN.js";import"./chunk-HFHZAMUV.js";d();export{b as Agent,a as ProxyAgent,c as fetch};
